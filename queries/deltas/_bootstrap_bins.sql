/*
help = """
The bootstrap's scan: the count and moments of the differences in each bin, measured in bin widths from the centre.
Their squares add up to 32 squared, so at most about 25 bins are occupied, however many cases there are."""
materialize = true
*/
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
    min(delta) as delta_min,
    max(delta) as delta_max,
    min(nullif(abs(delta), 0e0)) as smallest_move
from placed
group by comparison, floor(position + 5e-1)
