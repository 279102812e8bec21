/*
help = "The comparison of each baseline with its rerun."

[params]
null_arm = { required = false, help = "A rerun of the baseline, which shows what moves when nothing changed." }
*/
select distinct baseline, {{ null_arm }} as candidate, dataset, metric, must_be_sound
from {{ ref('_requested') }}
where candidate is not null
