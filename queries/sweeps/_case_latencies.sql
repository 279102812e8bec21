/*
help = "The median per-case latency of the baseline and of the winner."
materialize = true
*/
select series_key as measure_key, median(latency_ms) as measured_latency
from _results
where series_key in (select measure_key from {{ ref('_ranking') }} where rank = 1 or is_baseline)
group by series_key
