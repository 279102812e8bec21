/*
help = "A release policy as a check on one metric: a row for each dataset and rule, each pass, fail or unknown. `evalsql gate` tests every metric."
check = true
*/
{% set evidence = ref('_evidence', using={'_repeats': '_counted_repeats', 'churn_floor': 'churn_floor'}) %}
with gains as (
    select
        *,
        least(gain_sign * ci_low, gain_sign * ci_high) as gain_low,
        greatest(gain_sign * ci_low, gain_sign * ci_high) as gain_high,
        case rule
            when 'min_score' then _at_least(least(baseline_score, candidate_score), required) and not _at_least(own_score, required)
            when 'max_score' then _at_least(required, candidate_score) and not _at_least(required, own_score)
        end as breaks_unpaired,
        -- If neither the score nor any case got worse, no test could find a loss.
        differing > 0 and (worsened = 0 and gain_sign * delta >= 0) is not true as needs_test,
        if(is_binary and aggregate = 'mean', greatest(if(gain_sign > 0, baseline_score, 1 - baseline_score), 0.5), score_range) as room_to_fall,
        {% if min_lower or definitions.policy.mentions('min_lower') %}
        case when not is_binary and gain_low + cautious_se is not null then greatest(-span,
            gain_sign * delta - (select t_critical(1 - confidence, coalesce(clusters, cases) - 1)) * cautious_se) end as cautious_low
        {% else %}
        null::double as cautious_low
        {% endif %}
    from {{ ref('_applied_rules') }}
    where fits
),

observations as (
    select
        *,
        case if(breaks_unpaired, 'own_score', rule)
            when 'own_score' then own_score
            when 'min_cases' then cases
            when 'max_width' then ci_high - ci_low
            when 'min_lower' then least(gain_low, cautious_low)
            when 'min_score' then if(baseline_score + candidate_score is null, null, least(baseline_score, candidate_score))
            when 'max_score' then candidate_score
            when 'min_case_score' then lowest_case
            when 'max_regressions' then worsened
            when 'no_regression' then is_worse::int
            when 'no_slice_regression' then if(is_worse, worse_slices, 0)
        end::double as observed,
        -- Why a rule that is not broken cannot be said to hold.
        coalesce(problem, misread, case rule
            when 'max_width' then too_little
            when 'min_lower' then coalesce(too_little,
                if(required >= 0 and disagree(p_value, ci_low, ci_high, confidence), 'the test and the interval disagree', null))
            when 'min_case_score' then if(cases_unknown > 0, counted(cases_unknown, 'case') || ' with no score could be below it', null)
            when 'max_regressions' then if(worsened is null and gain_sign is not null,
                'one case''s score does not say whether it got worse, so max_regressions cannot count them. Use no_regression or min_lower', null)
            when 'no_regression' then case
                when collapsed is not null then 'not significantly worse overall, but a slice collapsed: ' || collapsed
                when collapsed_tasks is not null then 'not significantly worse overall, but a task collapsed: ' || collapsed_tasks
                when interval_shows_loss then 'the interval shows a loss, and the test does not'
                when plunge is not null then plunge
                when clusters is not null and gain_sign * delta < 0 and detectable_drop >= room_to_fall
                    then 'it got worse, and with ' || counted(clusters, 'cluster') || ' a loss of any size could be missed'
                when cases = 1 then 'one case is too few for a test. To decide on so few, use max_regressions, min_score or max_score instead'
                when needs_test and (ci_low is null or too_little is not null) then coalesce(too_little, reason, 'there is no interval')
            end
            when 'no_slice_regression' then coalesce(
                if(named_slices = 0, 'there are no slices to test', null),
                'lost half the range or more, on too few cases to be significant: ' || fell_far_on,
                'may have fallen, and has no interval: ' || untested_on, if(needs_test, too_little, null))
        end) as doubt
    from gains left join {{ ref('_regressions') }} using (dataset, metric, rule)
),

judged as (
    select
        *,
        case
            when problem is not null or observed + required is null then 'unknown'
            when rule = 'min_cases' then if(observed >= required, 'pass', 'unknown')
            when rule = 'max_width' then if(_at_least(required, observed) and doubt is null, 'pass', 'unknown')
            when gain_sign is null then 'unknown'
            when rule = 'min_lower' then case
                when doubt is not null then 'unknown'
                when _at_least(observed, required) then 'pass'
                when gain_high < required then 'fail'
                else 'unknown'
            end
            when not if(starts_with(rule, 'min'), _at_least(observed, required), _at_least(required, observed)) then 'fail'
            when doubt is not null then 'unknown'
            else 'pass'
        end as status
    from observations
),

rules as (
    select
        dataset, metric, position, rule, required, observed, status,
        coalesce(if(status = 'fail', null, doubt), if(breaks_unpaired, 'the candidate''s score, with the cases that the baseline has no score for', null), case rule
            when 'min_cases' then 'paired cases'
            when 'max_width' then coalesce(reason, 'width of the interval')
            when 'min_lower' then coalesce(reason,
                'unfavourable end of the interval, as a gain' || if(cautious_low < gain_low, ', allowing for a rare collapse', ''))
            when 'min_score' then if({{ 'is_new' if definitions.policy.has_baseline else 'true' }}, 'the score', 'the lower of the two scores')
            when 'max_score' then 'the candidate''s score'
            when 'min_case_score' then coalesce(
                'the lowest of ' || counted(cases_below, 'case') || ' below it: ' || ids_below || if(cases_below > 5, ' and others', ''), 'no case is below it')
            when 'max_regressions' then 'cases that worsened'
            when 'no_regression' then if(is_worse, 'significantly worse ' || if(finding = 'worse', 'overall', hidden_loss.view),
                concat('not significantly worse', '; a drop under ' || ltrim(worded(detectable_drop, scale), '+') || ' could be missed'))
            when 'no_slice_regression' then concat('slices significantly worse', if(is_worse, ': ' || worse_on, ''))
        end) as detail,
        -- Rows with one cause are told once.
        case
            when status = 'pass' then null
            when problem is not null then coalesce(remedy, problem)
            when gain_sign is null and rule not in ('min_cases', 'max_width') then 'direction'
            else if(status = 'unknown', doubt, null)
        end as cause,
        p_adjusted, if(rule = 'no_regression', detectable_drop, null) as detectable_drop,
        if(rule = 'no_regression' and is_worse and finding is distinct from 'worse', hidden_loss.change, null) as hidden_change
    from judged
),

-- These apply whatever the policy, and get a row only when they do not hold.
obstacles as (
    select
        dataset, metric, 11 as position, 'max_unscored' as rule, max_unscored as required,
        -- Zeros count against the candidate, so they mislead only where the baseline has more of them.
        if(counts_zero, baseline_unscored - candidate_unscored, greatest(baseline_unscored, candidate_unscored)) as observed,
        'unknown' as status,
        if(observed > required + tolerance(1),
            'share of the ' || if(baseline_unscored > candidate_unscored, 'baseline', 'candidate') || ' that has no score',
            'most cases have no score in ' || mostly_unscored) as detail,
        if(observed > required + tolerance(1), 'unscored', detail) as cause
    from {{ evidence }}
    where problem is null and (observed > required + tolerance(1) or (mostly_unscored is not null and required <= 0.5))
        and (not is_new or (dataset, metric) in (select (dataset, metric) from gains))

    union all
    select dataset, metric, 10, 'no_lost_results', 0, 1, 'fail', 'the candidate has no scores for ' || lost as detail, detail
    from {{ evidence }}
    where lost is not null

    union all
    select distinct dataset, metric, 12, 'direction', null, null, 'unknown', 'it is not known which way is better. ' || how_to_direct(metric), 'direction'
    from {{ ref('_applied_rules') }}
    where direction is null

    union all
    from {{ ref('_ungated') }}
),

-- A digest of the rules, and of every setting that could turn a verdict. The arms are not part of the policy.
digests as (
    select distinct sha256(to_json({
        rules: list([rule, if(typed_unit = 'bare' and rule <> 'min_lower', required::varchar, typed)] order by position),
        settings: [{{ metric }}::varchar, {{ dataset }}::varchar] || settings
    }))[:12] as digest
    from {{ ref('_applied_rules') }}
    where not is_new
    group by dataset, metric, settings
),

figures as (
    select * replace (
        {% for name in ['baseline_score', 'delta', 'ci_low', 'ci_high', 'method', 'worst_delta', 'best_delta', 'improved', 'worsened'] %}
        if(is_new, null, {{ name }}) as {{ name }}{{ '' if loop.last else ',' }}
        {% endfor %}
    )
    from {{ evidence }}
)

select
    rule, required, observed, status, detail,
    (select if(count(*) = 1, min(digest), sha256(string_agg(digest order by digest))[:12]) from digests) as policy,
    if({{ 'is_new' if definitions.policy.has_baseline else 'true' }}, null, {{ baseline }}) as baseline, {{ candidate }} as candidate, dataset, metric,
    cases, baseline_score, candidate_score, delta, ci_low, ci_high, method, confidence,
    direction, scale, dropped, zeroed, slice, direction_from, aggregate, formula, weigh, reduce, cluster, defined_by,
    worst_delta, best_delta, improved, worsened, baseline_unscored, candidate_unscored, discounted, slices, fallen_slices,
    p_adjusted, detectable_drop, hidden_change, cause
from (from rules union all by name from obstacles)
left join figures using (dataset, metric)
order by is_new is true, settings is null, dataset, metric, position
