/*
help = "Both arms' view of each case, side by side. `mismatch` says how they disagree about what the case is."

[params]
match = { type = "choice", choices = ["input", "id"], default = "input", help = "`input` also requires equal inputs and expected answers, where both arms have them." }
*/
{% set known = hints('_pair_hints') %}
{% set both_sides %}
    baseline.score as baseline_score, candidate.score as candidate_score,
    baseline.repeats as baseline_repeats, candidate.repeats as candidate_repeats,
    baseline.unscored as baseline_unscored, candidate.unscored as candidate_unscored,
    baseline.output as baseline_output, candidate.output as candidate_output,
    baseline.output is distinct from candidate.output as output_changed,
    {% for column in ['input', 'expected', 'part', 'cluster'] %}
    coalesce(candidate.{{ column }}, baseline.{{ column }}) as {{ column }},
    {% endfor %}
    baseline.part <> candidate.part or baseline.cluster <> candidate.cluster
        or baseline.label_varies or candidate.label_varies as label_differs
{% endset %}
with scores as not materialized (
    select * from {{ ref('_case_scores') }}
)

{% if known.aligned_candidates %}
-- Arms with equal fingerprints hold the same cases, so there is nothing to check.
select
    comparison, largest, candidate.case_id, candidate.slice, candidate.slice as baseline_slice,
    cast(null as varchar) as mismatch,
    {{ both_sides }}
from scores as candidate
join {{ ref('_comparisons') }} as comparisons on candidate.measure_key = candidate_key and aligned
join scores as baseline on baseline.case_key = candidate.case_key
    {{ '' if known.one_baseline else 'and baseline.measure_key = baseline_key' }}
where list_contains({{ known.aligned_baselines }}, baseline.measure_key)
    and list_contains({{ known.aligned_candidates }}, candidate.measure_key)
{{ '' if known.all_aligned else 'union all' }}
{% endif %}

{% if not known.all_aligned %}
select
    {% for column in ['comparison', 'largest'] %}
    coalesce(candidate.{{ column }}{{ '' if known.many_others else ', baseline.' ~ column }}) as {{ column }},
    {% endfor %}
    coalesce(candidate.case_id, baseline.case_id) as case_id,
    coalesce(candidate.slice, baseline.slice) as slice,
    baseline.slice as baseline_slice,
    case
        when baseline.case_key is null then 'missing from baseline'
        when candidate.case_key is null then 'missing from candidate'
        when {{ match }} = 'input' and baseline.input_digest <> candidate.input_digest then 'input changed'
        when {{ match }} = 'input' and baseline.expected_key <> candidate.expected_key then 'expected answer changed'
        when baseline.slice <> candidate.slice then 'slice differs'
    end as mismatch,
    {{ both_sides }}
{% if known.many_others %}
-- A full join would hold the baseline in memory once for each candidate. Here it is held once, and the candidates'
-- cases, with a blank row for each that they lack, stream past it.
from (
    select comparison, largest, case_key as wanted_key, scores.*
    from scores
    join {{ ref('_comparisons') }} as comparisons on measure_key = candidate_key and not aligned
    where list_contains({{ known.other_candidates }}, measure_key)
    union all
    select comparison, largest, wanted_key, blank.*
    from {{ ref('_lacking_cases') }} as lacking
    left join (select * from scores where false) as blank on true
) as candidate
left join (select * from scores where list_contains({{ known.other_baselines }}, measure_key)) as baseline
    on baseline.case_key = wanted_key
{% else %}
from
{% for side, keys in [('baseline', known.other_baselines), ('candidate', known.other_candidates)] %}
    {{ 'full join' if loop.last else '' }} (
        select comparison, largest, scores.*
        from scores
        join {{ ref('_comparisons') }} as comparisons on measure_key = {{ side }}_key
        {% if keys %}
        where not aligned and list_contains({{ keys }}, measure_key)
        {% endif %}
    ) as {{ side }}
{% endfor %}
    on baseline.comparison = candidate.comparison and baseline.case_key = candidate.case_key
{% endif %}
{% endif %}
