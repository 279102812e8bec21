/*
help = "The cost of an error in each slice of the comparison; null where none is known."
materialize = true

[params]
costs = { type = "table", columns = ["slice", "cost"], required = false, help = "A file with the columns slice and cost, in place of the stored costs." }
default_cost = { type = "float", required = false, min = 0, help = "The cost of a slice that has none." }
*/
with listed as (
    select slice, min(cost) as cost, count(distinct cost) > 1 or min(coalesce(cost, -1)) < 0 or not isfinite(max(cost)) as faulty
    from (select slice::varchar as slice, try_cast(cost as double) as cost from {{ costs or 'slice_costs' }})
    group by slice
)

select slices.slice, coalesce(cost, {{ default_cost }}) as cost, cost is not null as is_listed, faulty
from (select distinct slice from {{ ref('tallies', by=none) }} where paired) as slices
left join listed on listed.slice is not distinct from slices.slice
