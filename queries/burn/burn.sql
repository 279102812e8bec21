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

-- The latest ratio. Where checkpoints are too close together for any, the whole campaign may still have one.
latest as (
    select campaign, logged, position, confidence, transfer, ci_low, ci_high, band, band_certain, false as is_cumulative
    from {{ ref('transfer', checkpoint=none) }}
    union all
    select
        campaign, logged, position, confidence, cumulative_transfer, cumulative_ci_low, cumulative_ci_high,
        cumulative_band, cumulative_band_certain, true
    from {{ ref('transfer', checkpoint=none) }}
),

standing as (
    select * from latest
    where transfer is not null
    qualify row_number() over (partition by campaign order by is_cumulative, position desc) = 1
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
    case standing.band
        when 'healthy' then 'Most of the dev gain showed on the holdout'
            || if(band_certain, ': the set still measures.', '.')
        when 'refresh' then 'Part of the dev gain showed on the holdout'
            || if(band_certain, ': plan a refresh of the set.', '.')
        when 'burned' then 'Little of the dev gain showed on the holdout'
            || if(band_certain, ': replace the set.', '.')
        else 'No ratio yet: it takes two checkpoints with a dev gain of three standard errors between them.'
    end || if(not standing.band_certain, ' The data do not rule out another band.', '') as verdict,
    scale, confidence
from {{ ref('_chosen_campaigns') }}
join (select campaign, intensity from {{ ref('leakage') }}) using (campaign)
left join standing using (campaign)
left join trends using (campaign)
left join totals using (campaign)
order by campaign
