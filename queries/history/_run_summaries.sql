/*
help = "Each run's own score, as `summary` gives it."
materialize = true
*/
select runs.*, cases, unscored, score, se, span, aggregate, arg_max(scale, (scale = 'own', run)) over (partition by series) as scale
from {{ ref('_history_runs') }} as runs
join {{ ref('summary', using={'_each_arm': '_runs_alone', '_requested': '_runs_alone'}, arm=none, by=none) }} using (arm, dataset, metric)
