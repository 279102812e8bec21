/*
help = "Gains and losses weighted by what an error costs, for each slice, and their total with its t interval."
materialize = true
guards = ["_unsuitable_method", "_unknown_direction", "_only_means", "_only_over_cases", "_missing_costs"]
accepts = "delta"

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with priced as (
    select tallies.*, cost
    from {{ ref('tallies', by=definitions.cost_by) if not (threshold or null_arm) else ref('_thresholded_tallies', by=definitions.cost_by) }} as tallies
    join {{ ref('_slice_costs') }} as costs on costs.slice is not distinct from tallies.slice
        and costs.label is not distinct from tallies.label
    where paired
),

scales as (
    select comparison, if(
        bool_and(is_binary), 1, max(greatest(baseline_max, candidate_max)) - min(least(baseline_min, candidate_min))
    ) as score_range
    from priced
    group by comparison
),

-- The tallies, as if every score were multiplied by its case's cost.
weighted as (
    select * replace (
        cost * delta_sum as delta_sum, cost * cost * delta_squares as delta_squares,
        cost * delta_min as delta_min, cost * delta_max as delta_max,
        -- Any case could cross the whole scale, also in a slice whose scores do not span it.
        0e0 as baseline_min, 0e0 as candidate_min, cost * score_range as baseline_max, cost * score_range as candidate_max
    )
    from priced
    join scales using (comparison)
),

-- Where little or nothing varies, the interval is at least as wide as if no case had differed.
bounded as (
    select *, if(
        all_equal or (is_sparse(cases, rose + fell) and se > 0),
        range_bound(highest, draws, normal_critical((1 - {{ confidence }}) / 2)), null
    ) as least_margin
    from {{ 'clustered' if cluster else 'pooled' }}(weighted)
),

-- The total is the mean weighted gain times the number of cases, and so is its interval.
totals as (
    select
        comparison, gain_sign * delta_sum as total, cases * ci.low as total_ci_low, cases * ci.high as total_ci_high,
        case
            when ci.low is null then 'The weighted differences give nothing to make an interval from.'
            when not all_equal and ci.high = gain_sign * delta + least_margin
                then 'Few cases differ, so the interval is held to the width it would have if none did.'
        end as reason
    from (
        select *,
            if(draws > 1, t_interval(gain_sign * delta, se, t_critical(1 - {{ confidence }}, draws - 1), least_margin), null) as ci
        from bounded
    )
)

select
    slice, sum(cases)::bigint as cases, sum(improved - worsened)::bigint as net,
    if(min(cost) = max(cost), min(cost), fsum(cost * cases) / sum(cases)) as cost,
    -- Adding zero turns -0.0 into 0.0.
    fsum(priced.cost * gain_sign * delta_sum) + 0 as weighted_net, total + 0 as total, total_ci_low, total_ci_high, reason,
    case when total_ci_low > 0 then 'better' when total_ci_high < 0 then 'worse' end as total_finding, dataset, metric,
    fsum(gain_sign * delta_sum) + 0 as gain, min(priced.cost) <> max(priced.cost) as cost_varies
from priced
join totals using (comparison)
group by dataset, metric, slice, total, total_ci_low, total_ci_high, reason
order by dataset, metric, abs(weighted_net) desc, slice nulls last
