/*
help = "The baseline alone, on each dataset and metric where it has repeats, and which any candidate has too."

[params]
baseline = { help = "The arm to compare against." }
candidate = { required = false, help = "Used only to infer the dataset and metric." }
*/
select null::varchar as baseline, {{ baseline }} as candidate, dataset, metric, true as must_be_sound
from {{ ref('_metrics') }}
group by dataset, metric
having bool_or(arm = {{ baseline }} and repeated){{ ' and bool_or(arm = %s)' % candidate if candidate else '' }}
