/*
help = "Requests the comparison of the baseline with each of its reruns."
*/
select distinct arm as baseline, candidate, dataset, metric, true as must_be_sound
from {{ ref('_entrants') }}, unnest(list_append({{ reruns }}, {{ null_arm }})) as reruns (candidate)
where is_baseline and candidate is not null
