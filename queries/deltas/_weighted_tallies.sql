/*
help = "Stands in for the tallies, as if every score were multiplied by its slice's cost."
guards = ["_cost_guard"]
*/
select
    tallies.* replace (
        {% for column in ['delta', 'baseline', 'candidate'] %}
        cost * {{ column }}_sum as {{ column }}_sum, cost * {{ column }}_min as {{ column }}_min, cost * {{ column }}_max as {{ column }}_max,
        {% endfor %}
        cost * cost * delta_squares as delta_squares,
        false as is_binary
    )
from {{ ref('_sound_tallies') }} as tallies
join {{ ref('_slice_costs') }} as costs on costs.slice is not distinct from tallies.slice
