/*
help = "Every arm against the baseline, best first, with Holm's adjustment across the arms."
materialize = true

[params]
baseline = { help = "The arm to compare against. Every delta is an arm minus the baseline." }
*/
with compared as (
    select
        ranking.*,
        deltas.* exclude (comparison, cases, baseline_score, delta, gain_sign, dataset, metric, direction),
        -- The baseline's own delta is exactly 0.
        coalesce(ci_low, ranking.delta) as reaches_down_to,
        coalesce(ci_high, ranking.delta) as reaches_up_to
    from {{ ref('_priced') }} as ranking
    left join {{ ref('_deltas', using={'_requested': '_sweep_requested'}, by=none) }} as deltas using (comparison)
)

select
    rank, arm, score, delta, ci_low, ci_high, p_value, p_adjusted, mde,
    coalesce(improved, 0) as improved, coalesce(worsened, 0) as worsened, coalesce(tied, cases) as tied,
    cost_per_1k,
    reaches_down_to <= first(reaches_up_to) over ranked and first(reaches_down_to) over ranked <= reaches_up_to as overlaps_winner,
    case when p_adjusted < alpha and finding <> 0 then if(finding > 0, 'better', 'worse') end as finding,
    cases, coalesce(dropped, 0) as dropped, coalesce(zeroed, 0) as zeroed,
    baseline_score, coalesce(relative_delta, if(score <> 0 and is_baseline, 0, null)) as relative_delta,
    method, threshold, is_baseline, dataset, metric, {{ slice }} as slice,
    if(gain_sign > 0, 'higher', 'lower') as direction,
    -- Points are used only if every arm's scores allow them.
    if(min(scale) over () = max(scale) over (), max(scale) over (), 'own') as scale,
    max(confidence) over () as confidence,
    reason
from compared
window ranked as (order by rank)
order by rank
