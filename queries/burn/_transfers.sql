/*
help = "`transfer` without its refusal of an unknown dev error."
*/
select
    campaign, checkpoint_id, logged, step.dev_delta, step.holdout_delta, step.transfer, step.ci_low, step.ci_high,
    step.band, step.band_certain, total.transfer as cumulative_transfer, total.ci_low as cumulative_ci_low,
    total.ci_high as cumulative_ci_high, total.band as cumulative_band, total.band_certain as cumulative_band_certain,
    step.dev_gain_needed, step.errors, position, scale, confidence, step.reason
from {{ ref('checkpoint_scores') }}
join (from {{ ref('_ratios') }} where not cumulative) as step using (campaign, checkpoint_id)
join (from {{ ref('_ratios') }} where cumulative) as total using (campaign, checkpoint_id)
cross join {{ ref('_levels', power=0.8) }}
