/*
help = "The baseline's side of the join."
*/
{% if resolved.pools_runs %}
select comparison as pairing, largest, scores.* from {{ ref('_pooled_scores') }} as scores join {{ ref('_comparisons') }} using (comparison)
{% elif resolved.holds_baselines_once %}
select series_key as pairing, null::integer as comparison, null::double as largest, *
from {{ ref('_case_scores') }} where series_key in {{ resolved.baseline_keys }}
{% else %}
select comparison as pairing, comparison, largest, scores.*
from {{ ref('_case_scores') }} as scores join {{ ref('_comparisons') }} as comparisons on series_key = baseline_key
{% if resolved.keys %}where series_key in {{ resolved.baseline_keys }}{% endif %}
{% endif %}
