/*
help = "A comparison on every dataset and metric that both arms have."
guards = ["_unshared"]

[params]
strict = { type = "bool", help = "Refuse if any dataset and metric cannot be compared, instead of giving its `problem`." }
*/
select {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, metric, {{ strict }} as must_be_sound
from {{ ref('_metrics') }} group by dataset, metric having bool_or(arm = {{ baseline }}) and bool_or(arm = {{ candidate }})
