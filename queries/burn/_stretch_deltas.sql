/*
help = "Each stretch's delta and its standard error: paired where the stored arms are the ones that were logged."
materialize = true
*/
{% if hints('_stretch_hints').no_arms %}
select *, end_score - start_score as delta, independent_se as se, false as paired, false as stale
from {{ ref('_stretches') }}
{% else %}
with pairs as (
    select baseline, candidate, dataset, metric, baseline_score, candidate_score, delta, se, has_gaps
    from {{ ref('_campaign_moments', using={'_requested': '_stretch_requests'}) }}
),

judged as (
    select
        stretches.*, pairs.delta as paired_delta, pairs.se as paired_se,
        -- An arm may have been replaced since. With gaps, the pair's scores are rightly those of the shared cases.
        coalesce(
            not has_gaps and greatest(abs(baseline_score - start_score), abs(candidate_score - end_score)) > tolerance,
            false
        ) as stale
    from {{ ref('_stretches') }} as stretches
    left join pairs using (baseline, candidate, dataset, metric)
)

select
    *,
    coalesce(if(stale, null, paired_delta), end_score - start_score) as delta,
    -- When every case moved alike the paired error is zero, which would pass for certainty.
    coalesce(not stale and paired_se > 0, false) as paired,
    if(paired, paired_se, independent_se) as se
from judged
{% endif %}
