/*
help = "What more cases, fewer variants or a graded score would take off each campaign's selection gain."
guards = ["_empty_ledger"]
*/
with searches as (
    select
        campaign, variants, multiplier, dev_cases, scoring, gains.scale,
        coalesce(expected_gain, expected_gain_at_most) as gain_now,
        expected_gain is null as is_upper_bound,
        (variants + 1) // 2 as half
    from {{ ref('selection_gain', by_campaign=true) }} as gains
    join {{ ref('_chosen_campaigns') }} using (campaign)
    where variants > 1
),

remedies as (
    -- Noise falls with the root of the number of cases.
    select
        *, 1 as position, 'more cases' as remedy, 0.5e0 as share_left,
        'four times the cases' || coalesce(format(' ({:,})', 4 * dev_cases::bigint), '') as change
    from searches
    union all
    select
        *, 2, 'fewer variants', expected_maximum(half) / multiplier,
        format('half the variants ({:,})', half)
    from searches
    union all
    -- A rule of thumb, not a measurement: partial credit commonly takes 30% to 50% off the noise.
    select *, 3, 'graded score', 0.6e0, 'a graded score, if it cuts noise by 40%'
    from searches
    where scoring is distinct from 'graded'
)

select
    campaign, remedy, change, 1 - share_left as share_removed, gain_now, gain_now * share_left as gain_after,
    is_upper_bound, scale
from remedies
order by campaign, position
