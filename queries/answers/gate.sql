/*
help = "A release policy as a check: one row per rule, each pass, fail or unknown. Numbers are in the metric's unit."
check = true
guards = ["_gate_rules"]
*/
{% macro at_least(value, bound) %}{{ value }} >= {{ bound }} - tolerance(abs({{ bound }})){% endmacro %}
with pair as (
    select
        *,
        if(direction = 'higher', ci_low, -ci_high) as gain_low,
        if(direction = 'higher', ci_high, -ci_low) as gain_high,
        least(baseline_score, candidate_score) as lower_score
    from {{ ref('delta') }}
),

rules (position, rule, required, observed, status, detail) as (
    select 1, 'min_cases', {{ min_cases }}::double, cases::double, if(cases >= {{ min_cases }}, 'pass', 'unknown'), 'paired cases'
    from pair

    union all
    select
        2, 'max_width', {{ max_width }}, ci_high - ci_low,
        if({{ at_least(max_width, '(ci_high - ci_low)') }}, 'pass', 'unknown'), coalesce(reason, 'width of the interval')
    from pair

    union all
    select
        3, 'min_lower', {{ min_lower }}, gain_low,
        case when {{ at_least('gain_low', min_lower) }} then 'pass' when gain_high < {{ min_lower }} then 'fail' else 'unknown' end,
        coalesce(reason, 'unfavourable end of the interval, as a gain')
    from pair

    union all
    select 4, 'min_score', {{ min_score }}, lower_score,
        if({{ at_least('lower_score', min_score) }}, 'pass', 'fail'), 'the lower of the two scores'
    from pair

    union all
    select 5, 'max_regressions', {{ max_regressions }}, worsened,
        if(worsened <= {{ max_regressions }}, 'pass', 'fail'), 'cases that worsened'
    from pair

    {% if no_slice_regression or by %}
    union all
    select
        6, 'no_slice_regression', if({{ no_slice_regression }}, 0, null), count(*), if(count(*) = 0, 'pass', 'fail'),
        concat('slices significantly worse', ': ' || listed(list(slice_name(slice) order by p_adjusted, slice)))
    from {{ ref('discordance') }}
    where finding = 'worse'
    {% endif %}
),

given as (
    select * from rules where required is not null
),

-- The rules, and every setting that could turn a verdict. The arms are not part of the policy.
policy as (
    select sha256(to_json({
        rules: list([rule, required::varchar] order by position),
        settings: [
            {% for setting in [metric, dataset, slice, by, cluster, reduce, missing, match, same_unit, method, confidence, threshold, step] %}
            {{ setting }}::varchar,
            {% endfor %}
            ({{ null_arm }} is not null)::varchar{{ '' if adjust == 'holm' else ', ' ~ adjust }}
        ]
    }))[:12] as policy
    from given
)

select
    rule, required, observed, status, detail, policy,
    baseline, candidate, dataset, metric, cases, baseline_score, candidate_score, delta, ci_low, ci_high, method, confidence,
    direction, scale, dropped, zeroed, slice
from given
cross join policy
cross join pair
order by position
