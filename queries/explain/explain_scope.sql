/*
help = "What `explain` searches: the columns, those left out, and how many groups they could make."
materialize = true

[params]
depth = { type = "int", default = 2, min = 1, max = 2, help = "The most columns in one condition." }
max_candidates = { type = "int", default = 200000, min = 1, help = "The most groups to search. Pairs of columns also stop at 1,000 times as many cases times pairs." }
*/
with sizes as (
    select comparison, count(*) as cases from {{ ref('_searched_rows') }} where is_first group by comparison
),

searched as (
    select comparison, name, conditions, cell_cases / cases as cells_per_case,
        -- No more groups of 20 fit in the cases. A number lies in up to four conditions, and a list in one for each element.
        cell_cases * if(has_cuts, 4, 1) / 20 as room
    from (select comparison, name, count(*) as conditions from {{ ref('_conditions') }} group by all)
    join (select comparison, name, sum(len(cases)) as cell_cases, count(cuts) > 0 as has_cuts from {{ ref('_cells') }} group by all) using (comparison, name)
    join sizes using (comparison)
),

-- Columns that are alike are counted together, so that thousands of them are no slower.
alike as (
    select comparison, conditions, ceil(room * 20 / cases) as layers, cases, count(*) as columns from searched join sizes using (comparison) group by all
),

paired as (
    select one.comparison, sum(
        one.columns * (other.columns - ((one.conditions, one.layers) = (other.conditions, other.layers))::int)
        * least(one.conditions * other.conditions, floor(one.cases * one.layers * other.layers / 20))
    ) / 2 as pairs
    from alike as one
    join alike as other using (comparison)
    group by one.comparison
),

totals as (
    select comparison, list(name order by name) as columns, sum(conditions) as singles, sum(cells_per_case) as cells_per_case
    from searched
    group by comparison
),

unused as (
    select comparison, list(distinct name order by name) as left_out from {{ ref('_traits') }} where differs group by comparison
)

select
    cases, coalesce(columns, []) as columns, coalesce(left_out, []) as left_out,
    coalesce(singles, 0)::bigint as singles, if({{ depth }} = 2, coalesce(pairs, 0), 0)::bigint as most_pairs,
    if(most_pairs > 0, cases * cells_per_case * (cells_per_case - 1) / 2, 0)::bigint as pair_counts,
    case
        when singles > {{ max_candidates }} then 0
        when most_pairs = 0 or singles + most_pairs > {{ max_candidates }} or pair_counts > 1e3 * {{ max_candidates }} then 1
        else 2
    end as depth,
    comparison
from sizes
left join totals using (comparison)
left join paired using (comparison)
left join unused using (comparison)
order by comparison
