/*
help = "What a comparison has to go on, beyond its scores."
materialize = true
guards = ["_null_guard"]
*/
{% from 'words.jinja' import listed, quoted, slice_name %}
with scores as (
    select bool_and(is_binary) as is_binary, count(part) = 0 or (count(part) = count(*) and min(part) = max(part)) as one_slice
    from {{ ref('_sound_tallies') }}
    where paired
),

costs as (
    select
        bool_or(is_listed) as has_costs,
        (select {{ listed(quoted(slice_name('slice')), 'slice') }} from {{ ref('_slice_costs') }} where cost is null) as unpriced
    from {{ ref('_slice_costs') }}
)

select
    *,
    -- Costs that were asked for must work or be refused; stored ones that fall short are only reported.
    {{ 'true' if costs or default_cost else 'unpriced is null' }} as can_weigh
from {{ ref('_comparisons') }}, scores, costs
