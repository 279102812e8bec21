/*
help = "The share of the cases, or of their repeats, for which each arm has no score."
materialize = true
*/
{% set by_repeat = resolved.has_repeats and missing != 'refuse' %}
{% if by_repeat %}
with repeats as materialized (
    select series_key, 1 - count(score) / count(*) as share
    from {{ ref('_scored_repeats') }}
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
    group by series_key
)
{% endif %}
select
    {% for side in ['baseline', 'candidate'] %}
    greatest(
        1 - sum({{ side }}_cases) / sum(cases),{{ ' max(share_with_added),' if side == 'candidate' else '' }}
        {% if by_repeat %}
        1 - (1 - sum(if(problem = 'missing from {{ side }}', cases, 0)) / sum(cases))
            * (1 - (select share from repeats where series_key = {{ side }}_key))
        {% else %}
        sum(if(problem in ('missing from {{ side }}', 'unscored in {{ side }}', 'unscored in both'), cases, 0)) / sum(cases)
        {% endif %}
    ) as {{ side }}_unscored,
    {% endfor %}
    comparison
from (
    select *, 1 - sum(candidate_cases) over (partition by comparison) / sum(cases) over (partition by comparison) as share_with_added
    from {{ ref('tallies', by=none) }}
    {% if resolved.compares_runs %}
    -- A suite that grew leaves nothing of the earlier run unscored. One that doubled more likely shows a run cut short.
    qualify problem is distinct from 'missing from baseline'
        or sum(if(problem = 'missing from baseline', cases, 0)) over (partition by comparison) > sum(cases) over (partition by comparison) / 2
    {% endif %}
)
join {{ ref('_comparisons') }} using (comparison)
group by comparison, baseline_key, candidate_key
