/*
help = "Cases per bin. Bins are numbered outward from the ties, which have bin 0 to themselves."
materialize = true
*/
select
    cast(sign(delta) * greatest(ceil(abs(delta) / coalesce(width, 1e0) - 1e-9), 1) as bigint) as bin,
    count(*) as cases
from {{ ref('_sound_pairs') }} as pairs
cross join {{ ref('_bin_widths') }} as widths
group by all
