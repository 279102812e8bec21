/*
help = "The share of the dev gain since the last ratio that showed on the holdout, at each checkpoint, with its interval and band."
materialize = true
*/
select
    campaign, checkpoint_id, logged, step.dev_delta, step.holdout_delta, step.transfer, step.ci_low, step.ci_high,
    step.band, step.band_certain, total.transfer as cumulative_transfer, total.ci_low as cumulative_ci_low,
    total.ci_high as cumulative_ci_high, total.band as cumulative_band, total.band_certain as cumulative_band_certain,
    step.dev_gain_needed, step.errors, position, scale, {{ confidence }} as confidence, step.reason, step.since
from {{ ref('checkpoint_scores') }}
join (from {{ ref('_ratios') }} where is_step) as step using (campaign, checkpoint_id)
join (from {{ ref('_ratios') }} where start = 1) as total using (campaign, checkpoint_id)
order by campaign, position
