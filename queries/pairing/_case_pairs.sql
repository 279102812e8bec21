/*
help = "Each case of each comparison, with its `problem` if it has one. `delta` is null for a case left out, and 0 for a tie."

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
{% from 'statistics.jinja' import tolerance %}
{% macro score(side) %}{{ 'coalesce(%s_score, 0e0)' % side if missing == 'zero' else side ~ '_score' }}{% endmacro %}
with scored as (
    select
        comparison, case_id, slice, part, cluster, input, expected, baseline_output, candidate_output, output_changed,
        baseline_repeats, candidate_repeats,
        {{ score('baseline') }} as baseline_score,
        {{ score('candidate') }} as candidate_score,
        -- Near zero, size is judged by the metric's other scores: 0.1 + 0.2 - 0.3 ties with 0.
        {{ tolerance('greatest(abs(baseline_score), abs(candidate_score), least(largest, 1e0))') }} as tolerance,
        case
            when mismatch is not null then mismatch
            {% if by or cluster %}
            when label_differs then 'label differs'
            {% endif %}
            {% if reduce in ('max', 'min') %}
            when baseline_repeats <> candidate_repeats and least(baseline_repeats, candidate_repeats) > 0
                then 'repeat counts differ'
            {% endif %}
            when baseline_unscored > 0 and candidate_unscored > 0 then 'unscored in both'
            when baseline_unscored > 0 then 'unscored in baseline'
            when candidate_unscored > 0 then 'unscored in candidate'
        end as problem
    from {{ ref('_joined_cases') }}
    {% if slice %}
    where slice = {{ slice }} or baseline_slice = {{ slice }}
    {% endif %}
)

select
    *,
    case when abs(candidate_score - baseline_score) <= tolerance then 0e0 else candidate_score - baseline_score end as delta
from scored
