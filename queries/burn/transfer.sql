/*
help = "The share of each checkpoint's dev gain that showed on the holdout, with its interval and band."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with movements as (
    select
        dev.campaign, dev.checkpoint_id, dev.cumulative,
        dev.delta as dev_delta, holdout.delta as holdout_delta,
        pow(dev.se, 2) as dev_variance, pow(holdout.se, 2) as holdout_variance,
        case
            when dev.paired and holdout.paired then 'paired'
            when dev.paired or holdout.paired then 'mixed'
            else 'independent'
        end as errors,
        dev.tolerance
    from (from {{ ref('_stretch_deltas') }} where side = 'dev') as dev
    join (from {{ ref('_stretch_deltas') }} where side = 'holdout') as holdout using (campaign, checkpoint_id, cumulative)
),

guarded as (
    select
        movements.*, normal_critical((1 - {{ confidence }}) / 2) as z,
        -- Below three standard errors the denominator may be noise, and the ratio could be anything.
        3 * coalesce({{ dev_se }}::double, checkpoints.dev_se) as dev_gain_required,
        dev_gain_required - gain_sign * dev_delta as shortfall,
        shortfall <= tolerance and gain_sign * dev_delta > tolerance as has_ratio
    from movements
    join checkpoints using (campaign, checkpoint_id)
    join {{ ref('_chosen_campaigns') }} using (campaign)
),

-- Fieller: the ratios r for which holdout - r * dev is within z errors of zero. The two sets are independent.
quadratics as (
    select
        *,
        pow(dev_delta, 2) - z * z * dev_variance as curvature,
        case when has_ratio and curvature > 0 and least(dev_variance, holdout_variance) > 0
            then z * sqrt(pow(holdout_delta, 2) * dev_variance + curvature * holdout_variance)
        end as half_width
    from guarded
),

ratios as materialized (
    select
        campaign, checkpoint_id, cumulative, dev_delta, holdout_delta,
        -- Adding zero turns -0.0 into 0.0.
        case when has_ratio then holdout_delta / dev_delta + 0 end as transfer,
        (holdout_delta * dev_delta - half_width) / curvature as ci_low,
        (holdout_delta * dev_delta + half_width) / curvature as ci_high,
        case when has_ratio then transfer_band(transfer) when shortfall is not null then 'too_early' end as band,
        coalesce(transfer_band(ci_low) = transfer_band(ci_high), false) as band_certain,
        case when band = 'too_early' then greatest(shortfall, 0) end as dev_gain_needed,
        case when ci_low is not null then errors end as errors,
        case
            when band is null then 'The standard error of a dev score is not known.'
            when not has_ratio then 'Dev has not gained three standard errors.'
            when ci_low is not null then null
            when curvature <= 0 then 'The dev gain is too uncertain for the interval to be bounded.'
            else 'An interval needs the standard errors of both sets, above zero, at both checkpoints.'
        end as reason
    from quadratics
)

select
    campaign, checkpoint_id, logged, step.dev_delta, step.holdout_delta, step.transfer, step.ci_low, step.ci_high,
    step.band, step.band_certain, total.transfer as cumulative_transfer, total.ci_low as cumulative_ci_low,
    total.ci_high as cumulative_ci_high, total.band as cumulative_band, total.band_certain as cumulative_band_certain,
    step.dev_gain_needed, step.errors, position, scale, {{ confidence }} as confidence, step.reason
from {{ ref('checkpoint_scores') }}
join (from ratios where not cumulative) as step using (campaign, checkpoint_id)
join (from ratios where cumulative) as total using (campaign, checkpoint_id)
order by campaign, position
