/*
help = "The cases that stand in the way of a comparison, and why. It never refuses."
accepts = "delta"
split = { list = "_shared", order = "dataset, metric, problem, case_id" }
*/
select case_id, problem, slice, dataset, metric
from {{ ref('_case_pairs', using={'_requested': '_shared'}, strict=false, by=none, cluster=none) }} as pairs
join {{ ref('_comparisons', using={'_requested': '_shared'}, strict=false) }} as comparisons using (comparison)
where problem is not null
order by dataset, metric, problem, case_id
