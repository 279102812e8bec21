/*
help = "How the per-case deltas are spread. Ties have a bin of their own; any other bin includes its end farther from zero."
guards = ["_pair_options"]
*/
{% set counts = ref('_bins', by=none, cluster=none) %}
with every_bin as (
    select unnest(range(least(min(bin), 0), greatest(max(bin), 0) + 1)) as bin from {{ counts }}
)

select
    -- Printing to 12 digits turns 3 x 0.1 back into 0.3.
    format('{:.12g}', coalesce((bin - (bin > 0)::int) * width, bin))::double as delta_low,
    format('{:.12g}', coalesce((bin + (bin < 0)::int) * width, bin))::double as delta_high,
    coalesce(cases, 0) as cases
from every_bin
left join {{ counts }} using (bin)
cross join {{ ref('_bin_widths', by=none, cluster=none) }}
order by bin
