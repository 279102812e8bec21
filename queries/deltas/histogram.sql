/*
help = "How the per-case deltas are spread. Ties have a bin of their own; any other bin includes its end farther from zero."
materialize = true
accepts = "delta"

[params]
bins = { type = "int", default = 20, min = 2, max = 1000, help = "About how many bins to use." }
*/
-- A round width, 1, 2 or 5 times a power of ten, that covers the deltas in about --bins bins. Binary scores need none.
with widths as materialized (
    select
        case when not is_binary then magnitude * case
            when rough <= magnitude then 1 when rough <= 2 * magnitude then 2 when rough <= 5 * magnitude then 5 else 10
        end end as width
    from (
        select
            bool_and(is_binary) as is_binary,
            nullif(greatest(max(delta_max), 0) - least(min(delta_min), 0), 0) / {{ bins }} * (1 - 1e-9) as rough,
            pow(10, floor(log10(rough))) as magnitude
        from {{ ref('tallies', by=none, cluster=none) }}
        where paired
    )
),

-- Bins are numbered outward from the ties.
counts as materialized (
    select cast(sign(delta) * greatest(ceil(abs(delta) / coalesce(width, 1e0) - 1e-9), 1) as bigint) as bin, count(*) as cases
    from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
    cross join widths
    where delta is not null
    group by all
),

every_bin as (
    select unnest(range(least(min(bin), 0), greatest(max(bin), 0) + 1)) as bin from counts
)

select
    -- Printing to 12 digits turns 3 x 0.1 back into 0.3.
    format('{:.12g}', coalesce((bin - (bin > 0)::int) * width, bin))::double as delta_low,
    format('{:.12g}', coalesce((bin + (bin < 0)::int) * width, bin))::double as delta_high,
    coalesce(cases, 0) as cases
from every_bin
left join counts using (bin)
cross join widths
order by bin
