/*
help = "Both scores of each comparison by its metric's definition, with their delta and its standard error, and no test."
*/
{% set tallies = ref('tallies', by=none) %}
{% set is_estimated = resolved.aggregate != 'mean' or resolved.over_repeats %}
select
    baseline, candidate, counts.dataset, counts.metric, counts.gain_sign, cases,
    {% for column in ['baseline_score', 'candidate_score', 'delta', 'se'] %}
    {{ 'estimates' if is_estimated else 'counts' }}.{{ column }},
    {% endfor %}
    comparison in (select comparison from {{ tallies }} where problem is not null) as has_gaps
from {{ 'clustered' if cluster else 'pooled' }}({{ tallies }}) as counts
join {{ ref('_comparisons') }} using (comparison)
{% if is_estimated %}
join {{ ref('_estimates', by=none, confidence=0.95) }} as estimates using (comparison)
{% endif %}
