/*
help = "A release policy as a check: one row per rule, each pass, fail or unknown. Numbers are in the metric's unit."
check = true
guards = ["_gate_rules", "_idle_bounds"]
*/
{% macro at_least(value, bound) %}{{ value }} >= {{ bound }} - tolerance(abs({{ bound }})){% endmacro %}
with pair as (
    select
        *,
        case direction when 'higher' then 1 when 'lower' then -1 end as gain_sign,
        least(gain_sign * ci_low, gain_sign * ci_high) as gain_low,
        greatest(gain_sign * ci_low, gain_sign * ci_high) as gain_high,
        {% if resolved.aggregate in ('mean', 'macro') %}
        -- A rare collapse may be missing from the sample, so graded scores count one more case that crosses the whole range.
        if(is_binary or gain_low is null, null, greatest(-span, gain_sign * delta
            - (select t_critical(1 - confidence, coalesce(clusters, cases) - 1)) * sqrt(se ^ 2 + span ^ 2 / cases / (cases - 1))
        )) as cautious_low,
        {% else %}
        null::double as cautious_low,
        {% endif %}
        if(formula is not null and (cases < 30 or differing < 10),
            'a formula''s interval takes 30 cases, 10 of them differing', null) as too_little,
        if(baseline_score + candidate_score is null, null, least(baseline_score, candidate_score)) as lower_score
    from {{ ref('delta') }}
),

{% if no_slice_regression or by %}
slices as (
    select
        count(slice) as named, count(*) filter (where finding = 'worse') as worse,
        listed(list(slice_name(slice) order by p_adjusted, slice) filter (where finding = 'worse')) as worse_on,
        listed(list(slice_name(slice) order by slice) filter (where cases >= 5 and {{ at_least('-gain_sign * delta', 'score_range / 2') }} and delta <> 0)) as fell_far_on,
        listed(list(slice_name(slice) order by slice) filter (where cases >= 5 and fell + rose > 0 and ci_low is null and coalesce(gain_sign * delta < 0, true))) as untested
    from {{ ref('discordance') }}
    cross join (select gain_sign, span from pair)
    cross join (
        select max(greatest(baseline_max, candidate_max)) - min(least(baseline_min, candidate_min)) as seen from {{ ref('tallies') }} where paired
    )
    cross join lateral (select coalesce(span, seen) as score_range)
),

{% endif %}
rules (position, rule, required, observed, status, detail) as (
    select 1, 'min_cases', {{ min_cases }}::double, cases::double, if(cases >= {{ min_cases }}, 'pass', 'unknown'), 'paired cases'
    from pair

    union all
    select
        2, 'max_width', {{ max_width }}, ci_high - ci_low,
        if({{ at_least(max_width, '(ci_high - ci_low)') }} and too_little is null, 'pass', 'unknown'),
        coalesce(too_little, reason, 'width of the interval')
    from pair

    union all
    select
        3, 'min_lower', {{ min_lower }}, least(gain_low, cautious_low) as observed,
        case
            when too_little is not null or is_disputed then 'unknown'
            when {{ at_least('observed', min_lower) }} then 'pass'
            when gain_high < {{ min_lower }} then 'fail'
            else 'unknown'
        end,
        coalesce(too_little, if(is_disputed, 'the test and the interval disagree', null), reason,
            'unfavourable end of the interval, as a gain' || if(cautious_low < gain_low, ', allowing for a rare collapse', ''))
    from (select *, {{ min_lower }} >= 0 and disagree(p_value, ci_low, ci_high, confidence) as is_disputed from pair)

    union all
    select 4, 'min_score', {{ min_score }}, lower_score,
        case when gain_sign + lower_score is null then 'unknown' when {{ at_least('lower_score', min_score) }} then 'pass' else 'fail' end,
        'the lower of the two scores'
    from pair

    union all
    select 5, 'max_regressions', {{ max_regressions }}, worsened,
        case when worsened is null then 'unknown' when worsened <= {{ max_regressions }} then 'pass' else 'fail' end, 'cases that worsened'
    from pair

    union all
    select 4.1, 'max_score', {{ max_score }}, candidate_score,
        case when gain_sign + candidate_score is null then 'unknown' when {{ at_least(max_score, 'candidate_score') }} then 'pass' else 'fail' end,
        'the candidate''s score'
    from pair

    {% if min_case_score %}
    union all
    select 4.2, 'min_case_score', {{ min_case_score }}, lowest, case when gain_sign is null then 'unknown' when below.cases = 0 then 'pass' else 'fail' end,
        coalesce('the lowest of ' || counted(below.cases, 'case') || ' below it: ' || worst || if(below.cases > 5, ', ...', ''), 'no case is below it')
    from {{ ref('_cases_below') }} as below, pair
    {% endif %}

    {% if no_regression %}
    union all
    select 5.1, 'no_regression', 0, is_worse::int,
        case when is_worse then 'fail' when gain_sign is null or doubt is not null then 'unknown' else 'pass' end,
        case
            when is_worse then 'significantly worse ' || coalesce(view, 'overall')
            when doubt is not null then doubt
            else concat('not significantly worse', '; a drop under ' || ltrim(worded(mde, scale), '+') || ' could be missed')
        end
    from (
        select *, coalesce(finding = 'worse', false) or view is not null as is_worse, case
            when gain_high < 0 then 'the interval shows a loss, and the test does not'
            when cases = 1 or (differing > 0 and (ci_low is null or too_little is not null)) then coalesce(too_little, reason, 'there is one case')
        end as doubt
        from pair, (select min(view) as view from {{ ref('_other_views') }} where finding = 'worse')
    )
    {% endif %}

    {% if no_slice_regression or by %}
    union all
    select
        6, 'no_slice_regression', if({{ no_slice_regression }}, 0, null), worse,
        case when worse > 0 then 'fail' when doubt is null and gain_sign is not null then 'pass' else 'unknown' end,
        if(worse = 0 and doubt is not null, doubt, concat('slices significantly worse', ': ' || worse_on))
    from (
        select *, coalesce(
            if(named = 0, 'there are no slices to test', null),
            'lost half the range or more, on too few cases to be significant: ' || fell_far_on,
            'may have fallen, and has no interval: ' || untested, too_little
        ) as doubt
        from slices, pair
    )
    {% endif %}
),

given as (
    select * from rules where required is not null
),

-- These apply whatever the policy, and get a row only when they do not hold.
obstacles as (
    select 7 as position, 'max_unscored' as rule, {{ max_unscored }} as required, dropped / (cases + dropped) as observed,
        'unknown' as status, 'share of the cases left out' as detail
    from pair
    where observed > required + tolerance(1)

    union all
    select 8, 'no_lost_results', 0, lost, 'fail', 'the candidate has no results for ' || names
    from {{ ref('_lost_results') }}
    where lost > 0

    union all
    select 9, 'direction', null, null, 'unknown', 'it is not known which way is better. ' || how_to_direct(metric)
    from pair
    where direction is null
),

-- The rules, and every setting that could turn a verdict. The arms are not part of the policy.
policy as (
    select sha256(to_json({
        rules: list([rule, case rule
            when 'min_lower' then {{ min_lower.as_typed }}::varchar when 'max_width' then {{ max_width.as_typed }}::varchar else required::varchar
        end] order by position),
        settings: [
            {% for setting in [metric, dataset, slice, by, "'repeat'" if resolved.over_repeats else cluster, reduce, missing, match, same_unit, method, confidence, threshold.as_typed, step.as_typed] %}
            {{ setting }}::varchar,
            {% endfor %}
            ({{ null_arm }} is not null)::varchar{{ '' if adjust == 'holm' else ', ' ~ adjust }}
        ] || list_filter([
            nullif({{ max_unscored }}, 0.05)::varchar,
            'ignoring ' || list_sort({{ ignore_contract }})::varchar,
            {% for field in ['aggregate', 'weigh', 'formula', 'direction', 'range', 'unscored', 'errors'] if field in resolved.overridden %}
            '{{ field }} ' || {{ resolved.text(field) }},
            {% endfor %}
        ], lambda setting: setting is not null)
    }))[:12] as policy
    from given
)

select
    rule, required, observed, status, detail, policy,
    baseline, candidate, dataset, metric, cases, baseline_score, candidate_score, delta, ci_low, ci_high, method, confidence,
    direction, scale, dropped, zeroed, slice, direction_from, aggregate, formula, weigh, reduce, cluster, defined_by
from (from given union all from obstacles)
cross join policy
cross join pair
order by position
