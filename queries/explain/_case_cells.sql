/*
help = "Each searched case with its delta and the cells that it lies in."
materialize = true
*/
select comparison, case_number, delta, depth, cells
from {{ ref('_searched_rows') }}
join (select comparison, depth from {{ ref('explain_scope') }} where depth > 0 and singles > 0) using (comparison)
left join (
    select case_number, list(cell) as cells
    from (select cell, unnest(cases) as case_number from {{ ref('_cells') }} where cell in (select unnest(cells) from {{ ref('_conditions') }}))
    group by case_number
) using (case_number)
where is_first
