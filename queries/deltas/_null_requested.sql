/*
help = "Requests the comparison of each baseline with its rerun."
guards = ["_null_guard"]
*/
select distinct baseline, {{ null_arm }} as candidate, dataset, metric, must_be_sound
from {{ ref('_requested') }}
