/*
help = "The differences, numbered. A case takes the number of its first row, which describes it; its other rows must agree."
materialize = true
*/
with differences as materialized (
    select comparison, case_key, delta, slice, task, expected, meta from {{ ref('_differences') }}
),

numbered as materialized (
    select *, (row_number() over ())::integer as row_number from differences
)

select comparison, delta::double as delta, slice, task, expected, meta, case_number, row_number = case_number as is_first, other_rows
from numbered
join (select comparison, case_key, min(row_number) as case_number, count(*) - 1 as other_rows from numbered group by all) using (comparison, case_key)
