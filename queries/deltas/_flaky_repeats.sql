/*
help = "The cases of one arm whose repeats disagree, widest disagreement first."
split = { list = "_each_arm", order = "dataset, metric, highest - lowest desc, case_id" }

[params]
arm = { help = "The arm to look at." }
*/
select case_id, slice, repeats + unscored as repeats, unscored, case_score as score, lowest, highest, dataset, metric, note_status, note
from {{ ref('_case_scores', using={'_requested': '_each_arm'}, reduce='mean', missing='drop', by=none, cluster=none) }} as scores
join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} as comparisons on candidate_key = series_key
left join {{ ref('_notes') }} as notes using (dataset, metric, case_id)
where highest - lowest > tolerance(greatest(abs(lowest), abs(highest), least(largest, 1e0)))
order by dataset, metric, highest - lowest desc, case_id
