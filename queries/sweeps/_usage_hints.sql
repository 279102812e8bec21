/*
help = "Whether the scans for serving cost and latency can be skipped: no arm both needs and has per-case figures."
*/
select
    not bool_or(cost_per_1k is null and list_contains(usage, 'cost')) as no_case_costs,
    not bool_or(latency_ms is null and list_contains(usage, 'latency_ms')) as no_case_latencies
from {{ ref('_entrants') }}
join _series on series_key = measure_key
