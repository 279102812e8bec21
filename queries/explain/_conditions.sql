/*
help = "The conditions on one column that hold for 20 cases and fail for 20. Each is a set of `cells`: the column's values, or the ranges between its cuts."
materialize = true
*/
select comparison, name, condition, list(cell order by cell) as cells,
    -- A slice is the likeliest name for a group that has several.
    (row_number() over (order by comparison, name <> 'slice', name, condition))::integer as condition_number
from (
    select comparison, name, cell, len(cases) as cases, term(name, '=', value) as condition from {{ ref('_cells') }} where value is not null

    union all

    select comparison, name, cell, len(cases), term(name, cut.operator, cut.number)
    from (select *, unnest(cuts) as cut from {{ ref('_cells') }})
    where if(cut.operator = '>', highest > cut.number, highest <= cut.number)
    -- A range that holds one value is there already, by that value.
    qualify count(*) over (partition by comparison, name, cut) > 1 or value is null
)
join (select comparison, count(*) as all_cases from {{ ref('_searched_rows') }} where is_first group by comparison) using (comparison)
group by comparison, name, condition, all_cases
having df_against_rest(sum(cases), all_cases) is not null
