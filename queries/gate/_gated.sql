/*
help = "The gate's list: each dataset and metric of the baseline that the candidate has too."

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
metrics = { type = "list", required = false, names = "metric", help = "Only these metrics." }
*/
select {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, metric, false as must_be_sound
from {{ ref('_metrics') }}
{% if metrics %}
where list_contains({{ metrics }}, metric)
{% endif %}
group by dataset, metric
having bool_or(arm = {{ baseline }}) and bool_or(arm = {{ candidate }} or is_usage)
