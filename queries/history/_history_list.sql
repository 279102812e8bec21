/*
help = "A list that sets each run of a name beside its latest, so that one definition of each metric holds for them all."
*/
select arg_max(arm, run) over (partition by dataset, metric) as baseline, arm as candidate, dataset, metric, true as must_be_sound
from {{ ref('_metrics') }}
join {{ ref('_runs') }} using (arm)
