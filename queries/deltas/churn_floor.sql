/*
help = "What moves when nothing changed: the baseline against --null-arm, a rerun of it."
guards = ["_pair_options"]

[params]
candidate = { required = false, help = "Used only to infer the dataset and metric." }
null_arm = { help = "A rerun of the baseline. Without one there is no floor." }
*/
select cases, discordant, spread, threshold, step, baseline, null_arm, dataset, metric
from {{ ref('_null_floor', candidate=candidate or null_arm) }}
