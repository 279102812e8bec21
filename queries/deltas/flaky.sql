/*
help = "The cases of one arm whose repeats disagree, widest disagreement first."
guards = ["_repeats_note"]

[params]
arm = { help = "The arm to look at." }
*/
{% from 'statistics.jinja' import tolerance %}
select case_id, slice, repeats + unscored as repeats, unscored, score, lowest, highest, dataset, metric
from {{ ref('_case_scores', using={'_wanted': '_arm_measures'}, reduce='mean', missing='drop', by=none, cluster=none) }} as scores
join {{ ref('_arm_measures') }} as measures using (measure_key)
where highest - lowest > {{ tolerance('greatest(abs(lowest), abs(highest), least(largest, 1e0))') }}
order by dataset, metric, highest - lowest desc, case_id
