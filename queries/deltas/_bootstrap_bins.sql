/*
help = """
The bootstrap's scan: the count and moments of the differences in each bin, measured in bin widths from the centre.
Their squares add up to 32 squared, so at most about 25 bins are occupied, however many cases there are."""
materialize = true
*/
{% if hints('_bootstrap_hints').one_bin %}
-- The tallies already hold that bin's moments.
select
    comparison, cases, 0e0 as position_sum, pow(se / width, 2) * cases * (cases - 1) as position_squares,
    cast(null as double) as smallest_move
from {{ ref('_bootstrap_widths') }}
{% else %}
with placed as (
    select pairs.comparison, delta, (delta - centre) / width as position
    from {{ ref('_sound_pairs') }} as pairs
    join {{ ref('_bootstrap_widths') }} as widths on widths.comparison = pairs.comparison
)

select
    comparison,
    count(*) as cases,
    fsum(position) as position_sum,
    fsum(position * position) as position_squares,
    min(nullif(abs(delta), 0e0)) as smallest_move
from placed
group by comparison, floor(position + 5e-1)
{% endif %}
