/*
help = "What each dataset's score means. Reading the tallies refuses arms whose cases do not pair."
guards = ["_unknown_direction", "_unrankable_aggregate"]
refusals = ["_uneven_board"]
*/
select
    dataset, metric, min(gain_sign) as gain_sign, min(direction_from) as direction_from, min(unit) as unit,
    min(lowest) as lowest, max(highest) as highest, {{ resolved.text('range') }} as range,
    '{{ resolved.aggregate_name }}' as aggregate, {{ resolved.text('formula') }} as formula, {{ resolved.text('weigh') }} as weigh,
    {{ resolved.text('reduce') }} as reduce, {{ "'repeat'" if resolved.over_repeats else cluster }}::varchar as cluster, {{ slice }}::varchar as slice
from pooled({{ ref('tallies', by=resolved.weigh_by) }})
join (select comparison, direction_from from {{ ref('_comparisons') }}) using (comparison)
group by dataset, metric
