/*
help = "Each stretch's transfer ratio, with its interval and band."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with movements as (
    select
        dev.campaign, dev.checkpoint_id, dev.start, dev.since, dev.is_step, dev.is_latest,
        dev.delta as dev_delta, holdout.delta as holdout_delta,
        pow(dev.se, 2) as dev_variance, pow(holdout.se, 2) as holdout_variance,
        case
            when dev.paired and holdout.paired then 'paired'
            when dev.paired or holdout.paired then 'mixed'
            else 'independent'
        end as errors,
        dev.tolerance
    from (from {{ ref('_stretch_deltas') }} where side = 'dev') as dev
    join (from {{ ref('_stretch_deltas') }} where side = 'holdout') as holdout using (campaign, checkpoint_id, start)
),

guarded as (
    select
        movements.*, normal_critical((1 - {{ confidence }}) / 2) as z,
        coalesce({{ dev_se }}::double, checkpoints.dev_se) as one_score_se,
        gain_required(one_score_se) - gain_sign * dev_delta as shortfall,
        gives_ratio(gain_sign * dev_delta, one_score_se, tolerance) as has_ratio,
        first_leak < subject as is_leaked,
        gain_sign * dev_delta > tolerance as dev_rose,
        gain_sign * holdout_delta < -tolerance and holdout_variance is null as holdout_may_have_fallen,
        -- Null where the holdout's error is not known.
        gain_sign * holdout_delta < -z * sqrt(holdout_variance) - tolerance as holdout_fell,
        gain_sign * holdout_delta > z * sqrt(holdout_variance) + tolerance as holdout_rose
    from movements
    join (select campaign, number as checkpoint_id, subject, dev_se from {{ ref('_scored_entries') }} where kind = 'Checkpoint')
        as checkpoints using (campaign, checkpoint_id)
    left join (select campaign, min(entry) as first_leak from {{ ref('_leaks') }} group by campaign) using (campaign)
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
)

select
    campaign, checkpoint_id, start, since, is_step, is_latest, dev_delta, holdout_delta,
    holdout_fell, holdout_rose, holdout_may_have_fallen,
    -- Adding zero turns -0.0 into 0.0.
    case when has_ratio then holdout_delta / dev_delta + 0 end as transfer,
    (holdout_delta * dev_delta - half_width) / curvature as ci_low,
    (holdout_delta * dev_delta + half_width) / curvature as ci_high,
    case
        -- A leak flatters the holdout, so a poor ratio still stands.
        when has_ratio and is_leaked and transfer_band(transfer) = 'healthy' then 'leaked'
        when has_ratio then transfer_band(transfer)
        when dev_rose and holdout_fell then 'burned'
        when shortfall is not null then 'too_early'
    end as band,
    coalesce(transfer_band(ci_low) = transfer_band(ci_high) and (band = 'burned' or is_leaked is not true), false) as band_certain,
    case when not has_ratio and shortfall is not null then greatest(shortfall, 0) end as dev_gain_needed,
    case when ci_low is not null then errors end as errors,
    case
        when band = 'burned' and transfer is null then 'The holdout got significantly worse while dev improved.'
        when band = 'leaked' then 'Holdout cases motivated an edit, so the holdout is not independent.'
        when band is null then 'The standard error of a dev score is not known.'
        when not has_ratio then 'Dev has not gained three standard errors.'
        when ci_low is not null then null
        when curvature <= 0 then 'The dev gain is too uncertain for the interval to be bounded.'
        else 'An interval needs the standard errors of both sets, above zero, at both checkpoints.'
    end as reason
from quadratics
