/*
help = "The transfer ratio of each stretch, with Fieller's interval. With no dev error known, `band` is null."
materialize = true
*/
{% from 'burn.jinja' import band %}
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
        dev.stale or holdout.stale as stale,
        dev.tolerance
    from (from {{ ref('_stretch_deltas') }} where side = 'dev') as dev
    join (from {{ ref('_stretch_deltas') }} where side = 'holdout') as holdout using (campaign, checkpoint_id, cumulative)
),

guarded as (
    select
        movements.*, z,
        -- Below three standard errors the denominator may be noise, and the ratio could be anything.
        3 * coalesce({{ dev_se }}::double, checkpoints.dev_se) as dev_gain_required,
        dev_gain_required - gain_sign * dev_delta as shortfall,
        shortfall <= tolerance and gain_sign * dev_delta > tolerance as has_ratio
    from movements
    join checkpoints using (campaign, checkpoint_id)
    join {{ ref('_chosen_campaigns') }} using (campaign)
    cross join {{ ref('_levels', power=0.8) }}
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
    campaign, checkpoint_id, cumulative, dev_delta, holdout_delta,
    -- Adding zero turns -0.0 into 0.0.
    case when has_ratio then holdout_delta / dev_delta + 0 end as transfer,
    (holdout_delta * dev_delta - half_width) / curvature as ci_low,
    (holdout_delta * dev_delta + half_width) / curvature as ci_high,
    case when has_ratio then {{ band('transfer') }} when shortfall is not null then 'too_early' end as band,
    coalesce({{ band('ci_low') }} = {{ band('ci_high') }}, false) as band_certain,
    case when band = 'too_early' then greatest(shortfall, 0) end as dev_gain_needed,
    case when ci_low is not null then errors end as errors,
    stale,
    case
        when band is null then 'The standard error of a dev score is not known.'
        when not has_ratio then 'Dev has not gained three standard errors.'
        when ci_low is not null then null
        when curvature <= 0 then 'The dev gain is too uncertain for the interval to be bounded.'
        else 'An interval needs the standard errors of both sets, above zero, at both checkpoints.'
    end as reason
from quadratics
