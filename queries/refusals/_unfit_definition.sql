/*
help = "Comparisons whose cases do not suit their metric's definition."
*/
{% macro problem(problem, remedy) %}select comparison, {{ problem }} as problem, '{{ remedy }}' as remedy from {{ ref('_comparisons') }}{% endmacro %}
{% set name = 'a formula' if resolved.formula else resolved.aggregate_name %}
select null::integer as comparison, '' as problem, '' as remedy where false
{% if resolved.aggregate == 'macro' %}

union all
select comparison, 'a macro average needs two {{ 'clusters' if cluster else 'cases' }} in each slice, and ' || listed(list(quoted(slice_name(slice)) order by slice))
    || if(count(*) = 1, ' has', ' have') || ' one', 'Add cases, or weigh every case the same with --aggregate mean'
from {{ 'clustered' if cluster else 'pooled' }}({{ ref('tallies') }}, label)
where draws = 1 and {{ by }} is not distinct from {{ resolved.weigh_by_text }}
group by comparison
{% if cluster %}

union all
select distinct comparison, 'a macro average takes its slices as independent, and a cluster spans several', 'Use --aggregate mean or, if the cases are independent, --cluster none'
from {{ ref('tallies') }}
where paired and {{ by }} is not distinct from {{ resolved.weigh_by_text }}
group by comparison, cluster
having count(distinct coalesce(label, '')) > 1
{% endif %}
{% endif %}
{% if cluster and resolved.aggregate in ('quantile', 'auroc') %}

union all
{{ problem("'the interval of %s treats cases as independent, and these are clustered'" % name, 'Use --aggregate mean or, if they are independent, --cluster none') }}
{% endif %}
{% if resolved.over_repeats and (resolved.aggregate != 'mean' or reduce != 'mean') %}

union all
{{ problem("'--cluster repeat compares the means of whole repeats, which are not this metric''s score'", 'Use --cluster none') }}
{% elif resolved.over_repeats %}

union all
{{ problem("'--cluster repeat needs at least two repeats in each arm'", 'Add repeats, or test over the cases with --cluster none') }}
where exists (from {{ ref('_lone_repeats') }} where series_key in (baseline_key, candidate_key))
{% endif %}
{% if resolved.formula and reduce != 'mean' %}

union all
{{ problem("'a formula averages each sum over repeats'", 'Use --reduce mean') }}
{% endif %}
{% if missing == 'zero' and (resolved.formula or resolved.aggregate == 'auroc') %}

union all
{{ problem("'a zero cannot stand for a missing case in %s'" % name, 'Use --missing drop') }}
{% elif missing == 'zero' and resolved.range %}

union all
{{ problem("'a zero is outside the range of this metric'", 'Use --missing drop') }} where is_outside(0e0, 0e0, {{ resolved.range | join(', ') }})
{% endif %}
{% if resolved.may_hold_placeholders %}

union all
select comparison, _placeholder_problem(lowest), _placeholder_remedy(lowest, highest)
from (
    select comparison, min(least(baseline_min, candidate_min)) as lowest, max(highest_negative) as highest_negative,
        max(greatest(baseline_max, candidate_max)) as highest
    from {{ ref('tallies') }}
    group by comparison
)
where has_placeholder(lowest, highest_negative, highest)
{% endif %}
