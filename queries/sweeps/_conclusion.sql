/*
help = """
The winner, and the sentences that the evidence supports. A gain is claimed only from the adjusted p-value or the confirmation split:
among many equal arms, the winner's own interval excludes zero more often than not."""
materialize = true
*/
{% macro estimate(of) -%}
concat(worded({{ of }}.delta, outcome.scale), ', 95% interval ' || signed({{ of }}.ci_low, outcome.scale) || ' to ' || signed({{ of }}.ci_high, outcome.scale))
{%- endmacro %}
with checks as (
    select dataset, candidate, cases, delta, ci_low, ci_high,
        -- The direction is the sweep's, even if only its own dataset declares one.
        if(finding is null, null, better_or_worse(delta, (select min(gain_sign) from {{ ref('_ranking') }}))) as finding
    from {{ ref('delta', using={'_requested': '_cross_checks', '_graded_reruns': '_no_comparisons'}, candidate=none, threshold=none) }}
),

winner as (
    select
        -- If the baseline won, the pair that says what could have been seen is the runner-up's.
        * replace (if(is_baseline, lead(mde) over (order by rank), mde) as mde),
        count(*) over () - 1 as challengers,
        count(*) filter (where finding = 'better') over () as better_arms
    from {{ ref('sweep') }}
    qualify rank = 1
),

outcome as (
    select
        *,
        -- Six digits of the scores, and at least three of the least difference that matters.
        greatest(
            2, 5 - floor(log10(coalesce(nullif(greatest(abs(score), abs(baseline_score)), 0), 1))), 2 - floor(log10(mde))
        )::integer as decimals,
        -- A baseline that won has nothing to confirm.
        (select checks from checks where dataset = {{ confirm }} and candidate <> {{ baseline }}) as confirmation,
        (select checks from checks where dataset is distinct from {{ confirm }} and candidate = {{ null_arm }}) as null_check,
        (select list(checks) from checks where dataset is distinct from {{ confirm }}
            and list_contains({{ reruns }}, candidate)) as reruns
    from winner
),

knob_values as (
    select knob, value, min(typed) as typed, min(number) as number from {{ ref('_settings') }} group by knob, value
),

knob_ranges as (
    select
        knob,
        count(*) as choices,
        if(
            count(number) = count(*) and count(*) > 1,
            arg_min(value, number) || ' to ' || arg_max(value, number),
            listed(list(left(value, 40) order by number, value), 4, '/')
        ) as extent,
        -- A random search can try hundreds of values, which would not fit a page.
        if(choices <= 12, to_json(list(typed::json order by number, value)),
            to_json(format('{} ({:,} values)', extent, choices))) as searched
    from knob_values
    group by knob
),

ranges as (
    select
        listed(list(knob || ' ' || extent order by knob) filter (where choices > 1), 8) as ranges,
        json_group_object(knob, searched) as searched
    from knob_ranges
),

sentences as (
    select
        outcome.*, searched,
        case
            when is_baseline then 'baseline holds'
            when confirmation.finding = 'worse' then 'worse on confirmation'
            when confirmation.finding = 'better' then 'confirmed gain'
            when finding = 'better' then 'unconfirmed gain'
            else 'no gain shown'
        end as headline,
        'the baseline ' || quoted({{ baseline }}) as rival,
        'the confirmation split ' || quoted({{ confirm }}) || ' (' || {{ estimate('confirmation') }} || ')' as confirmed_on,
        format('the best of {} ({}, adjusted p {:.2g})', counted(challengers, 'arm'), {{ estimate('outcome') }}, p_adjusted) as best,
        case headline
            when 'baseline holds' then 'No arm scored better than ' || rival || '.'
            when 'worse on confirmation' then concat(quoted(arm), ' is worse than ', rival, ' on ', confirmed_on, '.')
            when 'confirmed gain' then concat(quoted(arm), ' is better than ', rival, ' on ', confirmed_on, '.')
            when 'unconfirmed gain' then concat(quoted(arm), ' is better than ', rival, ' on the cases that chose it. It is ', best, '. ',
                if(confirmation is null, 'No other split has confirmed that.', 'The gain is not shown on ' || confirmed_on || '.'))
            else concat(quoted(arm), ' is not shown to be better than ', rival, '. It is ', best, '.',
                if(confirmation is null, '', ' No gain is shown on ' || confirmed_on || ' either.'),
                if(better_arms > 0, format(' {:,} of the other arms {} significantly better.', better_arms, if(better_arms = 1, 'is', 'are')), ''))
        end
        || if(confirmation.finding is null, '', ' On the cases that chose it, it was ' || best || '.')
        || case
            when null_check.finding is not null
                then ' But the baseline differs significantly from its own rerun, so runs vary by more than these intervals allow.'
            when repeats_differ
                then ' But whole repeats differ by more than their cases explain, which these intervals leave out (see --cluster repeat).'
            else ''
        end as claim,
        concat(
            'The arms were ranked by ', if(aggregate in ('mean', 'formula'), '', aggregate || ' '), metric, ' on ', counted(outcome.cases, 'case'),
            ' of the dataset ', quoted(dataset), ' in the slice ' || quoted(slice), '. ',
            coalesce('A gain under ' || ltrim(worded(outcome.mde, outcome.scale), '+') || ' could easily be missed.', 'How small a gain would show could not be measured.'),
            case
                when null_check.finding is not null or repeats_differ or surface.p_value is null then ''
                when verdict = 'structured' then ' The arms do differ from one another.'
                when verdict = 'flat' then ' The arms are not shown to differ, and a gap of ' || ltrim(worded(effect, outcome.scale), '+') || ' would have shown.'
                when verdict = 'blind' then ' The arms are not shown to differ, but a gap of ' || ltrim(worded(effect, outcome.scale), '+') || ' could have been missed.'
                else ' The arms may be alike, or the cases too few to tell them apart.'
            end,
            coalesce(' The search covered ' || ranges || '.', ' What was searched is not recorded.')
        ) as scope
    from outcome, {{ ref('surface', allow_untested=true) }} as surface, ranges
)

select headline, claim || ' ' || scope as conclusion, * exclude (headline, rival, confirmed_on, best)
from sentences
