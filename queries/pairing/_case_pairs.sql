/*
help = "Each case in both arms, with its `problem` if it has one. `delta` is 0 for a tie, and null for a case left out."
guards = ["_unknown_label"]

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
match = { type = "choice", choices = ["input", "id"], default = "input", help = "`input` also requires equal inputs and expected answers, where both arms have them." }
*/
{% macro either(column) -%}
{{ ('candidate.{0}' if resolved.same_cases else 'coalesce(candidate.{0}, baseline.{0})').format(column) }} as {{ column }}
{%- endmacro %}
{% macro score(side) -%}
{# A zero for a case that was added since the earlier run would make it a gain. #}
{% set zero = 'if(baseline.series_key is null, null, 0e0)' if side == 'baseline' and resolved.compares_runs else '0e0' %}
{{ ('coalesce({0}.case_score, {1})' if missing == 'zero' else '{0}.case_score').format(side, zero) }} as {{ side }}_score
{%- endmacro %}
{% set labels = (['label'] if by else []) + (['cluster'] if cluster else []) %}
{% set columns = 'joined.* replace (groups.label as label), coalesce(is_first, true) as is_first' if by.regroups else '*' %}
{% if resolved.is_binary %}
select {{ columns }}, candidate_score - baseline_score as delta
{% else %}
select {{ columns }}, if(abs(candidate_score - baseline_score) <= tie, 0e0, candidate_score - baseline_score) as delta
{% endif %}
from (
    select {{ either('comparison') }}, case_key, {{ either('case_id') }},
        {{ either('slice') }}, {{ score('baseline') }}, {{ score('candidate') }},
        {% for label in labels %}
        coalesce(candidate.{{ label }}, baseline.{{ label }}) as {{ label }},
        {% endfor %}
        {% if resolved.aggregate == 'auroc' %}
        coalesce(candidate.expected, baseline.expected) as expected,
        {% endif %}
        {% for number in resolved.terms %}
        baseline.term_{{ number }} as baseline_term_{{ number }}, candidate.term_{{ number }} as candidate_term_{{ number }},
        {% endfor %}
        -- Near zero, size is judged by the metric's other scores: 0.1 + 0.2 - 0.3 ties with 0.
        tolerance(greatest(abs(baseline_score), abs(candidate_score), least(candidate.largest, 1e0))) as tie,
        baseline.repeats as baseline_repeats, candidate.repeats as candidate_repeats, candidate.output_key is not null as has_output,
        baseline.output_key is distinct from candidate.output_key as output_changed, coalesce(candidate.meta, baseline.meta) as meta,
        coalesce(baseline.text_bytes, 0) + coalesce(candidate.text_bytes, 0) as text_bytes,
        case
            {% if resolved.range and not resolved.formula %}
            {% for side in ['baseline', 'candidate'] %}
            when is_outside({{ side }}.lowest, {{ side }}.highest, {{ resolved.range | join(', ') }}) then 'score is out of range in {{ side }}'
            {% endfor %}
            {% endif %}
            {% if not resolved.same_cases %}
            when baseline.series_key is null then 'missing from baseline'
            when candidate.series_key is null then 'missing from candidate'
            {% if match == 'input' and resolved.has_inputs %}
            when baseline.question <> candidate.question then 'input changed'
            {% endif %}
            {% if match == 'input' and resolved.has_expected %}
            when baseline.answer <> candidate.answer then 'expected answer changed'
            {% endif %}
            when baseline.slice <> candidate.slice then 'slice differs'
            {% endif %}
            {% for label in labels %}
            when baseline.{{ label }} <> candidate.{{ label }}
                or baseline.{{ label }}_varies or candidate.{{ label }}_varies then 'label differs'
            {% endfor %}
            {% if reduce in ('max', 'min', 'at_least_{K}', 'median', 'mode') or resolved.aggregate == 'auroc' %}
            when baseline.repeats <> candidate.repeats and least(baseline.repeats, candidate.repeats) > 0
                then 'repeat counts differ'
            {% endif %}
            when baseline.unscored > 0 then if(candidate.unscored > 0, 'unscored in both', 'unscored in baseline')
            when candidate.unscored > 0 then 'unscored in candidate'
        end as problem
    from {{ ref('_candidate_scores') }} as candidate {{ 'join' if resolved.same_cases else 'full join' }} {{ ref('_baseline_scores') }} as baseline using ({{ '' if resolved.one_pairing else 'pairing, ' }}case_key)
    {% if slice %}
    where candidate.slice = {{ slice }}{% if not resolved.same_cases %} or baseline.slice = {{ slice }}{% endif %}
    {% endif %}
) as joined
{% if by.regroups %}
-- A case can be in several groups. It `is_first` in one of them, where the totals count it.
left join {{ ref('_groups') }} as groups on raw = joined.label
{% endif %}
