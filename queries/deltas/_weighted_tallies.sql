/*
help = "Stands in for the tallies, as if every score were multiplied by its slice's cost."
guards = ["_cost_guard"]
*/
with scale as (
    select if(
        bool_and(is_binary), 1, max(greatest(baseline_max, candidate_max)) - min(least(baseline_min, candidate_min))
    ) as score_range
    from {{ ref('_sound_tallies') }}
    where paired
)

select
    tallies.* replace (
        {% for column in ['delta_sum', 'delta_min', 'delta_max', 'baseline_sum', 'candidate_sum'] %}
        cost * {{ column }} as {{ column }},
        {% endfor %}
        -- Any case could cross the whole scale, also in a slice whose scores do not span it.
        {% for side in ['baseline', 'candidate'] %}
        0e0 as {{ side }}_min, cost * score_range as {{ side }}_max,
        {% endfor %}
        cost * cost * delta_squares as delta_squares,
        false as is_binary
    )
from {{ ref('_sound_tallies') }} as tallies
join {{ ref('_slice_costs') }} as costs on costs.slice is not distinct from tallies.slice
cross join scale
