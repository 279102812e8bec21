/*
help = "A list for queries about single arms: with no baseline, the candidate is read alone."
guards = ["_no_results"]
*/
select null::varchar as baseline, arm as candidate, dataset, metric, true as must_be_sound
from {{ ref('_metrics') }}
where arm = coalesce({{ arm }}, arm)
