/*
help = "One row per campaign: its band and trend, and the four factors that set how fast its dev set wears."
*/
with ratios as (
    select campaign, transfer, ci_low, ci_high, row_number() over (partition by campaign order by position) as step
    from {{ ref('transfer', checkpoint=none) }}
    where transfer is not null
),

trends as (
    select
        campaign,
        count(*) as ratios,
        -- The change from the first ratio to the last along the least-squares line.
        regr_slope(transfer, step) * (count(*) - 1) as drift,
        first(ci_low order by step) > last(ci_high order by step) as surely_fell,
        first(ci_high order by step) < last(ci_low order by step) as surely_rose
    from ratios
    group by campaign
),

-- Every stretch that ends at the latest checkpoint counts, and the worst band stands: a good week does not undo a bad month.
worst as (
    select
        *,
        bool_or(holdout_fell) over same_campaign as has_fallen,
        bool_or(holdout_may_have_fallen) over same_campaign as may_have_fallen,
        bool_or(holdout_rose) over same_campaign as has_risen
    from {{ ref('_ratios', checkpoint=none) }}
    where is_latest
    window same_campaign as (partition by campaign)
    qualify row_number() over (
        same_campaign order by list_position(['burned', 'refresh', 'leaked', 'healthy'], band), transfer is null, start desc
    ) = 1
),

standing as (
    select
        campaign, logged, since, transfer, ci_low, ci_high, {{ confidence }} as confidence,
        start = 1 and position > 2 as is_cumulative,
        case when band = 'healthy' then
            case when has_fallen then 'fell' when may_have_fallen then 'untested' when not has_risen then 'noise' end
        end as doubt,
        if(doubt is null, band, 'too_early') as band,
        band_certain and doubt is null as band_certain
    from worst
    join {{ ref('checkpoint_scores') }} using (campaign, checkpoint_id)
),

totals as (
    select campaign, last(cumulative_transfer order by position) as cumulative_transfer
    from {{ ref('transfer', checkpoint=none) }}
    group by campaign
)

select
    campaign,
    coalesce(band, 'too_early') as band,
    coalesce(band_certain, false) as band_certain,
    transfer, ci_low, ci_high, logged, is_cumulative, cumulative_transfer,
    coalesce(ratios, 0) as ratios,
    case
        when coalesce(ratios, 0) < 3 then 'not established'
        when drift < -0.1 then 'falling'
        when drift > 0.1 then 'rising'
        else 'steady'
    end as trend,
    coalesce(trend = 'falling' and surely_fell or trend = 'rising' and surely_rose, false) as trend_certain,
    dev_cases as cases, variants_tried as variants, intensity, scoring,
    case
        when standing.band = 'healthy' then 'Most of the gain on the dev set also showed on the holdout'
            || if(band_certain, ', so the dev set can still be trusted.', '.')
        when standing.band = 'refresh' then 'Only part of the gain on the dev set also showed on the holdout'
            || if(band_certain, '. Plan new dev cases.', '.')
        when standing.band = 'burned' and transfer is null then 'The holdout got significantly worse while dev improved.'
        when standing.band = 'burned' then 'Little of the gain on the dev set also showed on the holdout'
            || if(band_certain, '. Replace the dev set.', '.')
        when standing.band = 'leaked' then 'Holdout cases motivated an edit, so the holdout can no longer vouch for the dev set. Replace the holdout.'
        when doubt = 'fell' then 'Earlier dev gains showed on the holdout, but it has since got significantly worse.'
        when doubt = 'untested'
            then 'Earlier dev gains showed on the holdout, but it has since got worse. Give --holdout-se to tell that from noise.'
        when doubt = 'noise' then 'The holdout''s gain is within its noise, so it does not show that the dev set can still be trusted.'
        when ratios > 0 then 'Dev is no longer three standard errors ahead of an earlier checkpoint, so the latest has no ratio.'
        else 'No ratio yet: it takes two checkpoints with a dev gain of three standard errors between them.'
    end || if(standing.band not in ('too_early', 'leaked') and not band_certain, ' The ratio is too uncertain to be sure of this.', '') as verdict,
    scale, confidence, since
from {{ ref('_chosen_campaigns') }}
join (select campaign, intensity from {{ ref('leakage') }}) using (campaign)
left join standing using (campaign)
left join trends using (campaign)
left join totals using (campaign)
order by campaign
