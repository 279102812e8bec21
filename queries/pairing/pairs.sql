/*
help = "One row per case: both scores, the delta, and whether it improved, worsened or tied."
*/
select case_id, slice, baseline_score, candidate_score, delta, movement(delta, gain_sign, threshold, tie) as movement, problem
from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
join {{ ref('_thresholds', by=none, cluster=none) }} as thresholds using (comparison)
where delta is not null
order by case_id
