/*
help = """
The one sentence that the evidence supports. A gain is claimed only from the adjusted p-value or the confirmation split:
among many equal arms, the winner's own interval excludes zero more often than not."""
materialize = true
*/
{% from 'words.jinja' import counted, listed, quoted %}
{% macro signed(value) %}(if({{ value }} > 0, '+', '') || (round({{ value }}, decimals - 2) + 0)){% endmacro %}
{% macro estimate(of) -%}
concat({{ signed(of ~ '.delta') }}, ', 95% interval ' || {{ signed(of ~ '.ci_low') }} || ' to ' || {{ signed(of ~ '.ci_high') }})
{%- endmacro %}
with ranges as (
    select {{ listed("knob || ' ' || extent", 'knob', 8) }} as ranges from {{ ref('_ranges') }} where choices > 1
),

clauses as (
    select
        concat(
            'Within the searched ranges (', coalesce(ranges, 'not recorded'), '), on ', {{ counted('outcome.cases', 'case') }},
            ' of the dataset ', {{ quoted('dataset') }}, ' in the slice ' || {{ quoted('slice') }}, ', by ', metric,
            ' with a minimum detectable difference ',
            coalesce('of ' || round(outcome.mde, decimals - 2), 'that could not be measured')
        ) as scope,
        format('{}, the best of {} ({}, adjusted p {:.2g}),', {{ quoted('arm') }}, {{ counted('challengers', 'arm') }},
            {{ estimate('outcome') }}, p_adjusted) as subject,
        'the baseline ' || {{ quoted(baseline) }} as rival,
        {{ quoted(confirm) }} || ' (' || {{ estimate('confirmation') }} || ')' as confirmed_on,
        case
            when is_baseline then 'baseline holds'
            when confirmation.gain < 0 then 'worse on confirmation'
            when confirmation.gain > 0 then 'confirmed gain'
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
            when null_check.gain <> 0 then '; but the baseline differs significantly from its own rerun, so runs vary by more than these intervals allow'
            when surface.p_value is null then ''
            when verdict = 'structured' then '; the arms do differ from one another'
            when verdict = 'flat' then '; the arms are not shown to differ, and a gap of ' || effect || ' would have shown'
            when verdict = 'blind' then '; the arms are not shown to differ, but a gap of ' || effect || ' could have been missed'
            else '; whether the arms are alike or the cases too few to tell them apart is undetermined'
        end as context
    from {{ ref('_outcome') }} as outcome, {{ ref('surface') }} as surface, ranges
)

select headline, scope || ', ' || claim || context || '.' as conclusion
from clauses
