/*
help = "Each repeat of the aggregated cases, weighed so that a case counts once. A mean of repeats would hide their tail."
*/
{% set sides = ['baseline', 'candidate'] if resolved.is_paired else ['candidate'] %}
with
{% for side in sides %}
{{ side }} as (
    select
        comparison, label, {{ "coalesce('=' || label, '') as own_label, " if by.regroups else '' }}cases.case_key, coalesce(score, 0e0) as {{ side }}_score,
        1 / count(*) over (partition by comparison, cases.case_key{{ ', label' if by.regroups else '' }}) as {{ side }}_weight,
        row_number() over (partition by comparison, cases.case_key{{ ', label' if by.regroups else '' }} order by {{ 'stored.series_key, ' if resolved.pools_runs else '' }}repeat) as attempt
    from {{ ref('_aggregated_cases', cluster=none) }} as cases
    {% if resolved.pools_runs and side == 'baseline' %}
    join (select comparison, case_key, series_key as own_key from {{ ref('_past_scores', by=none, cluster=none) }}) as own_keys using (comparison, case_key)
    {% else %}
    join (select comparison, {{ side }}_key as own_key from {{ ref('_comparisons') }}) as own_keys using (comparison)
    {% endif %}
    left join {{ ref('_scored_repeats') }} as stored on stored.series_key = own_key and stored.case_key = cases.case_key
    {% if missing != 'zero' %}
    where score is not null
    {% endif %}
){{ '' if loop.last else ',' }}
{% endfor %}

{% if resolved.is_paired %}
select comparison, coalesce(baseline.label, candidate.label) as label, baseline_score, baseline_weight, candidate_score, candidate_weight
from baseline full join candidate using (comparison, case_key, attempt{{ ', own_label' if by.regroups else '' }})
{% else %}
select comparison, label, candidate_score, candidate_weight from candidate
{% endif %}
