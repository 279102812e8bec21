/*
help = "A list for queries about single arms: with no baseline, the candidate is read alone."

[params]
arm = { required = false, help = "Only this arm." }
*/
select null::varchar as baseline, arm as candidate, dataset, metric, true as must_be_sound
from {{ ref('_metrics') }}
where arm = coalesce({{ arm }}, {{ 'nullif(arm, %s)' % definitions.pool if definitions.runs.pool else 'arm' }})
