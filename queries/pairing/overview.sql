/*
help = "The delta on every dataset and metric that two arms share, with Holm's adjustment across them."
*/
with by_remedy as (
    select comparison, string_agg(problem, '; ' order by problem) || '. ' || remedy || '.' as problem
    from {{ ref('_problems', using={'_requested': '_all_shared'}, by=none) }}
    where not waived
    group by comparison, remedy
),

problems as (
    select comparison, string_agg(problem, ' ' order by problem) as problem from by_remedy group by comparison
)

select
    comparisons.dataset, comparisons.metric, cases, baseline_score, candidate_score, delta, relative_delta, se,
    ci_low, ci_high, method, p_value, p_adjusted, mde, improved, worsened, tied, dropped, zeroed,
    -- A sound pair is left out only when its threshold cannot be derived.
    coalesce(problem, if(
        cases is null, 'the baseline cannot be paired with --null-arm. `evalsql run churn_floor` says why.', null
    )) as problem,
    comparisons.baseline, comparisons.candidate, comparisons.better as direction, scale, confidence, reason,
    case when p_adjusted < alpha then case finding when 1 then 'better' when -1 then 'worse' end end as finding
from {{ ref('_comparisons', using={'_requested': '_all_shared'}) }} as comparisons
left join {{ ref('_deltas', using={'_requested': '_all_shared'}, by=none, _slices=false) }} using (comparison)
left join problems using (comparison)
order by comparisons.dataset, comparisons.metric
