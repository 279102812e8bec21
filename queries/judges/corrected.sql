/*
help = """
The delta that people would have found on all cases, from a judge's scores of all and their labels of a random sample.
`bias` is how much the judge overstates the delta."""
guards = ["_unfit_sample", "_uncorrectable"]

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm that is judged against the baseline." }
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with scales as (
    select *, if(are_fractions, 1, greatest(judge_highest, human_highest) - least(judge_lowest, human_lowest)) as span,
        if(are_fractions, 0, null) as lowest, if(are_fractions, 1, null) as highest
    from {{ ref('_label_scales') }}
),

marks as (
    select
        unnest(['baseline', 'candidate', 'delta', 'size']) as quantity,
        {% for role in ['human', 'judge'] %}
        unnest([baseline_{{ role }}, candidate_{{ role }}, candidate_{{ role }} - baseline_{{ role }}, abs(candidate_{{ role }} - baseline_{{ role }})]) as {{ role }},
        {% endfor %}
    from {{ ref('_judged_cases') }}
    where baseline_judge is not null and candidate_judge is not null
),

estimates as materialized (
    select *, t_interval(estimate, se, critical) as ci
    from (select *, (select t_critical(1 - {{ confidence }}, df)) as critical from prediction_powered(marks, (select span from scales)))
),

checks as (
    select
        -- A sample of the judge's failures, or of the cases that changed, says nothing of the rest.
        coalesce(max(abs(sample_z)) > 4, false) as is_skewed,
        sum(covariance) filter (where quantity in ('baseline', 'candidate')) >= 0 as go_together
    from estimates
),

tested as (
    select
        *, t_p_value(estimate / se, df) as p_value, t_p_value(bias / bias_se, df) as bias_p_value,
        clipped(ci, -highest, highest) as bounded, t_interval(bias, bias_se, critical) as bias_ci,
        -- Labels that run against the judge's scores may answer the opposite question.
        coalesce(human_sign, if(go_together, judge_sign, null)) as gain_sign
    from estimates, scales, checks
    where quantity = 'delta'
)

select
    tested.labelled, tested.judge_mean as judge_delta, least(greatest(tested.estimate, -highest), highest) as delta,
    bounded.low as ci_low, bounded.high as ci_high, tested.se, p_value,
    if(significant(p_value, {{ confidence }}) and not is_skewed, better_or_worse(tested.estimate, gain_sign), null) as finding,
    {% for side in ['baseline', 'candidate'] %}
    least(greatest({{ side }}.estimate, lowest), highest) as {{ side }}_score,
    greatest({{ side }}.ci.low, lowest) as {{ side }}_low, least({{ side }}.ci.high, highest) as {{ side }}_high,
    {{ side }}.judge_mean as {{ side }}_judge_score,
    {% endfor %}
    tested.bias, bias_ci.low as bias_low, bias_ci.high as bias_high, bias_p_value,
    if(significant(bias_p_value, {{ confidence }}) and not is_skewed,
        case sign(tested.bias * gain_sign) when 1 then {{ candidate }} when -1 then {{ baseline }} end, null) as favours,
    tested.human_mean as human_delta, tested.weight, tested.labelled + tested.unlabelled as cases,
    (select count(*) from {{ ref('_judged_cases') }}) - cases as dropped, (select count(*) from {{ ref('_judged_cases') }} where is_blank) as blank,
    not is_skewed as looks_random,
    case
        when is_skewed then 'The judge scores the labelled cases very differently from the rest, so they are not a random sample, '
            || 'and the correction cannot be trusted. Draw one with `evalsql run label_sample`.'
        when gain_sign is null and judge_sign is not null then 'The labels run against the judge''s scores, so it is not known which way '
            || human || ' is better. ' || how_to_direct(human)
        when gain_sign is null then 'It is not known whether higher or lower ' || judge || ' is better. ' || how_to_direct(judge)
    end as reason,
    {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, judge, human,
    case gain_sign when 1 then 'higher' when -1 then 'lower' end as direction, if(are_fractions, 'fraction', 'own') as scale,
    {{ pass_at }}::double as pass_at, {{ confidence }} as confidence
from tested
join estimates as baseline on baseline.quantity = 'baseline'
join estimates as candidate on candidate.quantity = 'candidate'
