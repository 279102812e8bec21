/*
help = "One row per case: both scores, the delta, and whether it improved, worsened or tied."
*/
select case_id, slice, baseline_score, candidate_score, delta, movement
from {{ ref('_movements', by=none, cluster=none) }}
order by case_id
