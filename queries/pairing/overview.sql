/*
help = "The delta on every dataset and metric that two arms share, with p-values adjusted for their number."

[params]
adjust = { type = "choice", choices = ["holm", "bh"], default = "holm", help = "How p-values are adjusted for their number: Holm's method, or Benjamini and Hochberg's." }
*/
with problems as (
    select dataset, metric, string_agg(problem, ' ' order by problem) as problem
    from (
        select dataset, metric, string_agg(problem, '; ' order by problem) || '. ' || remedy || '.' as problem
        from {{ ref('_problems', using={'_requested': '_shared'}, by=none) }}
        join {{ ref('_comparisons', using={'_requested': '_shared'}) }} using (comparison)
        where not waived
        group by dataset, metric, remedy
    )
    group by dataset, metric
),

sound as (
    select * from {{ ref('delta', using={'_requested': '_shared'}) }} anti join problems using (dataset, metric)
),

adjusted as (
    select * from {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}(sound)
    {% if null_arm %}
    where (select bool_and(is_binary) from sound) or (dataset, metric) in (
        select (dataset, metric) from {{ ref('_thresholded_tallies', using={'_requested': '_shared'}, by=none) }} where has_rerun
    )
    {% endif %}
)

select
    dataset, metric, cases, baseline_score, candidate_score, delta, relative_delta, se,
    ci_low, ci_high, method, p_value, p_adjusted, mde, improved, worsened, tied, dropped, zeroed,
    -- A sound pair is left out only when its threshold cannot be derived.
    coalesce(problem, if(
        cases is null, 'the baseline cannot be paired with --null-arm. `evalsql run churn_floor` says why.', null
    )) as problem,
    comparisons.baseline, comparisons.candidate, if(gain_sign > 0, 'higher', 'lower') as direction, scale, confidence, reason,
    if(significant(p_adjusted, confidence), finding, null) as finding, {{ adjust }} as adjust
from {{ ref('_comparisons', using={'_requested': '_shared'}) }} as comparisons
left join adjusted using (dataset, metric)
left join problems using (dataset, metric)
order by dataset, metric
