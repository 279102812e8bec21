/*
help = "The cost of an error for each slice and `label` of the tallies; null where none is known."
materialize = true

[params]
costs = { type = "table", columns = ["cost"], required = false, help = "In place of the stored costs: a file or a table of yours, with a cost for each slice, case_id or other key. TABLE.COLUMN names the column." }
default_cost = { type = "float", required = false, min = 0, help = "The cost of a slice or case that has none." }
*/
{% if definitions.cost_by %}
-- The cases are tallied by their cost.
select
    slice, label, coalesce(try_cast(label as double), {{ default_cost }}) as cost, label is not null as is_listed,
    is_listed and not coalesce(finite(try_cast(label as double)) >= 0, false) as faulty
from (select distinct slice, label from {{ ref('tallies', by=definitions.cost_by) }} where paired)
{% else %}
with listed as (
    select slice, min(cost) as cost, count(distinct cost) > 1 or min(coalesce(cost, -1)) < 0 or not isfinite(max(cost)) as faulty
    from (select slice::varchar as slice, try_cast(cost as double) as cost from {{ costs or 'slice_costs' }})
    group by slice
)

select slices.slice, slices.slice as label, coalesce(cost, {{ default_cost }}) as cost, cost is not null as is_listed, faulty
from (select distinct slice from {{ ref('tallies', by=none) }} where paired) as slices
left join listed on listed.slice is not distinct from slices.slice
{% endif %}
