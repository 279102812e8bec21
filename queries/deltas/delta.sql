/*
help = "The overall change: both scores, the delta with its interval and p-value, and how many cases moved each way."
*/
select
    cases, baseline_score, candidate_score, delta, relative_delta, se, ci_low, ci_high, method, p_value, mde,
    improved, worsened, tied, dropped, zeroed, worst_delta, best_delta,
    baseline, candidate, dataset, metric, {{ slice }} as slice, direction, scale, confidence, test, clusters, threshold, reason
from {{ ref('_deltas', by=none) }}
where overall
