/*
help = "Requests a comparison on every shared dataset and metric. An unsound one is left out instead of refused."
guards = ["_shared_guard"]

[params]
_refuse = { type = "bool", help = "Refuse an unsound one after all." }
*/
select baseline, candidate, dataset, metric, {{ 'true' if _refuse else 'false' }} as must_be_sound
from {{ ref('_shared') }}
