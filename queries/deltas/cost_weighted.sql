/*
help = "Gains and losses weighted by what an error costs in each slice, and their total with its t interval."
*/
with total as (
    select
        delta_sum * gain_sign as total,
        cases * least(ci_low * gain_sign, ci_high * gain_sign) as total_ci_low,
        cases * greatest(ci_low * gain_sign, ci_high * gain_sign) as total_ci_high,
        case
            when ci_low is null then 'The weighted differences give nothing to make an interval from.'
            when is_widened then 'Few cases differ, so the interval is held to the width it would have if none did.'
        end as total_reason
    from {{ ref('_weighted_intervals') }}
    join {{ ref('_comparisons') }} using (comparison)
)

select
    slice, cases, improved - worsened as net, cost, cost * delta_sum * gain_sign + 0 as weighted_net,
    total + 0 as total, total_ci_low, total_ci_high, total_reason as reason
from {{ ref('_deltas', by=none, _slices=true) }}
join {{ ref('_slice_costs') }} on slice is not distinct from part
cross join total
where not overall
order by abs(weighted_net) desc, slice nulls last
