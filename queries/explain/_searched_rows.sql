/*
help = "The differences, with the cases numbered. A case's first row describes it, and its others must agree."
materialize = true
*/
with differences as materialized (
    select comparison, case_key, delta, slice, task, expected, meta from {{ ref('_differences') }}
)

select
    comparison, delta::double as delta, slice, task, expected, meta, (dense_rank() over in_order)::integer as case_number,
    row_number() over in_order = rank() over in_order as is_first, count(*) over in_order - rank() over in_order as other_rows
from differences
window in_order as (order by comparison, case_key)
