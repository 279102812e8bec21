/*
help = "A round bin width (1, 2 or 5 times a power of ten) that covers the deltas in about --bins bins. Null for binary scores."
materialize = true

[params]
bins = { type = "int", default = 20, min = 2, max = 1000, help = "About how many bins to use." }
*/
select
    case when not is_binary then magnitude * case
        when rough <= magnitude then 1 when rough <= 2 * magnitude then 2 when rough <= 5 * magnitude then 5 else 10
    end end as width
from (
    select
        bool_and(is_binary) as is_binary,
        nullif(greatest(max(delta_max), 0) - least(min(delta_min), 0), 0) / {{ bins }} * (1 - 1e-9) as rough,
        pow(10, floor(log10(rough))) as magnitude
    from {{ ref('_sound_tallies') }}
    where paired
)
