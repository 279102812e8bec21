/*
help = "The cost of 1,000 cases, from per-case costs, of each entrant that was given none."
materialize = true
*/
select series_key as measure_key, 1000 * fsum(cost) / nullif(count(cost), 0) as measured_cost
from _results
where series_key in (select measure_key from {{ ref('_entrants') }} where cost_per_1k is null)
group by series_key
