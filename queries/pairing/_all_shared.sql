/*
help = "Requests a comparison on every shared dataset and metric. An unsound one is left out instead of refused."
guards = ["_shared_guard"]
*/
select baseline, candidate, dataset, metric, false as must_be_sound
from {{ ref('_shared') }}
