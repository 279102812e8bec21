/*
help = "The measures whose spread is judged: here, one grid of the sweep's arms without the baseline."
materialize = true
*/
select 1 as grid, count(*) over () as arms, *
from {{ ref('_entrants') }}
where not is_baseline
