/*
help = """
The winner, and the one sentence that the evidence supports. A gain is claimed only from the adjusted p-value or the confirmation split:
among many equal arms, the winner's own interval excludes zero more often than not."""
materialize = true
*/
{% macro signed(value) %}(if({{ value }} > 0, '+', '') || (round({{ value }}, decimals - 2) + 0)){% endmacro %}
{% macro estimate(of) -%}
concat({{ signed(of ~ '.delta') }}, ', 95% interval ' || {{ signed(of ~ '.ci_low') }} || ' to ' || {{ signed(of ~ '.ci_high') }})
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

clauses as (
    select
        outcome.*, searched,
        concat(
            'Within the searched ranges (', coalesce(ranges, 'not recorded'), '), on ', counted(outcome.cases, 'case'),
            ' of the dataset ', quoted(dataset), ' in the slice ' || quoted(slice), ', by ', if(aggregate in ('mean', 'formula'), '', aggregate || ' '), metric,
            ' with a minimum detectable difference ',
            coalesce('of ' || round(outcome.mde, decimals - 2), 'that could not be measured')
        ) as scope,
        format('{}, the best of {} ({}, adjusted p {:.2g}),', quoted(arm), counted(challengers, 'arm'),
            {{ estimate('outcome') }}, p_adjusted) as subject,
        'the baseline ' || quoted({{ baseline }}) as rival,
        quoted({{ confirm }}) || ' (' || {{ estimate('confirmation') }} || ')' as confirmed_on,
        case
            when is_baseline then 'baseline holds'
            when confirmation.finding = 'worse' then 'worse on confirmation'
            when confirmation.finding = 'better' then 'confirmed gain'
            when finding = 'better' then 'unconfirmed gain'
            else 'no gain shown'
        end as headline,
        case headline
            when 'baseline holds' then 'no arm scored better than ' || rival
            when 'worse on confirmation' then subject || ' is worse than ' || rival || ' on the confirmation split ' || confirmed_on
            when 'confirmed gain' then subject || ' is better than ' || rival || ' on the confirmation split ' || confirmed_on
            when 'unconfirmed gain' then subject || ' is better than ' || rival || ' on these cases, ' || if(
                confirmation is null, 'which no other split has confirmed',
                'though that is not shown on the confirmation split ' || confirmed_on
            )
            else concat(
                subject, ' is not shown to be better than ', rival,
                if(confirmation is null, '', ', here or on the confirmation split ' || confirmed_on),
                if(better_arms > 0, format(', though {:,} of the others {}', better_arms, if(better_arms = 1, 'is', 'are')), '')
            )
        end as claim,
        case
            when null_check.finding is not null
                then '; but the baseline differs significantly from its own rerun, so runs vary by more than these intervals allow'
            when repeats_differ
                then '; but whole repeats differ by more than their cases explain, which these intervals leave out (see --cluster repeat)'
            when surface.p_value is null then ''
            when verdict = 'structured' then '; the arms do differ from one another'
            when verdict = 'flat' then '; the arms are not shown to differ, and a gap of ' || effect || ' would have shown'
            when verdict = 'blind' then '; the arms are not shown to differ, but a gap of ' || effect || ' could have been missed'
            else '; whether the arms are alike or the cases too few to tell them apart is undetermined'
        end as context
    from outcome, {{ ref('surface', allow_untested=true) }} as surface, ranges
)

select headline, scope || ', ' || claim || context || '.' as conclusion,
    * exclude (headline, scope, subject, rival, confirmed_on, claim, context)
from clauses
