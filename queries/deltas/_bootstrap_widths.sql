/*
help = "The centre and range of each comparison's differences, and a bin width: 1/32 of the standard error of their sum."
materialize = true
*/
with ranges as (
    select comparison, min(delta_min) as lowest, max(delta_max) as highest
    from {{ ref('_sound_tallies') }}
    group by comparison
)

select ranges.*, cases, se, delta as centre, se * cases / 32 as width
from {{ ref('_moments') }}
join ranges using (comparison)
where overall and se > 0
