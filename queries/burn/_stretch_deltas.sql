/*
help = "Each stretch's delta and its standard error: paired where the stored arms are the ones that were logged."
materialize = true
*/
with pairs as (
    select baseline, candidate, dataset, metric, baseline_score, candidate_score, delta as paired_delta, se as paired_se, has_gaps
    from {{ ref('_stretch_pairs', metric=none, dataset=none) }}
)

select
    campaign, checkpoint_id, start, since, is_step, is_latest, side, tolerance,
    -- An arm may have been replaced since. With gaps, the pair's scores are rightly those of the shared cases.
    coalesce(
        not has_gaps and greatest(abs(baseline_score - start_score), abs(candidate_score - end_score)) > tolerance, false
    ) as stale,
    coalesce(if(stale, null, paired_delta), end_score - start_score) as delta,
    -- When every case moved alike the paired error is zero, which would pass for certainty.
    coalesce(not stale and paired_se > 0, false) as paired,
    if(paired, paired_se, independent_se) as se
from {{ ref('_stretches') }}
left join pairs using (baseline, candidate, dataset, metric)
