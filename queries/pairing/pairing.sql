/*
help = "The cases that stand in the way of a comparison, and why. It never refuses."
hide_empty = ["note_status", "note"]
accepts = "delta"
split = { list = "_shared", order = "dataset, metric, problem, case_id" }
*/
select case_id, problem, slice, dataset, metric, note_status, note
from {{ ref('_case_pairs', using={'_requested': '_shared'}, strict=false, by=none, cluster=none) }} as pairs
join {{ ref('_comparisons', using={'_requested': '_shared'}, strict=false) }} as comparisons using (comparison)
left join {{ ref('_notes') }} as notes using (dataset, metric, case_id)
where problem is not null
order by dataset, metric, problem, case_id
