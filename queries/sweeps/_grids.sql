/*
help = "The arms whose spread is judged, in groups: here one, of the sweep's arms without the baseline."
materialize = true
*/
select 1 as grid, count(*) over () as arms, series_key, null::varchar as baseline, arm as candidate, dataset, metric, must_be_sound
from {{ ref('_entrants') }}
where not is_baseline
