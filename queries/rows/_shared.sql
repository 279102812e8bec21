/*
help = "A comparison on every dataset and metric that both arms have."
guards = ["_unshared"]
*/
select {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, metric, false as must_be_sound
from {{ ref('_metrics') }} group by dataset, metric having bool_or(arm = {{ baseline }}) and bool_or(arm = {{ candidate }})
