/*
help = """
The gate's list: each dataset and metric of the baseline that the candidate has too. One that only the candidate has is
paired with itself, if it has a rule that needs no baseline."""

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
metrics = { type = "list", required = false, names = "metric", help = "Only these metrics." }
*/
select if(bool_or(arm = {{ baseline }}), {{ baseline }}, {{ candidate }}) as baseline, {{ candidate }} as candidate, dataset, metric, false as must_be_sound
from {{ ref('_metrics') }}
{% if metrics %}
where list_contains({{ metrics }}, metric)
{% endif %}
group by dataset, metric
having if(
    bool_or(arm = {{ baseline }}), bool_or(arm = {{ candidate }} or is_usage),
    bool_or(arm = {{ candidate }}) and exists (from {{ ref('_policy') }} where not needs_baseline and coalesce(own_metric = metric, true))
)
