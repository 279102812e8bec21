/*
help = "Each arm's cost and mean latency: as `ingest --into arms` gave them, else as its cases measured them on every dataset."
materialize = true
*/
with measured as materialized (
    select series_key, fsum(cost) as cost, count(cost) as priced, fsum(latency_ms) as latency_ms, count(latency_ms) as timed
    from _results
    where series_key in (
        select series_key from {{ ref('_board_entries') }} where list_contains(usage, 'cost') or list_contains(usage, 'latency_ms')
    )
    group by series_key
)

select
    arm,
    coalesce(min(arms.cost_per_1k), if(count(nullif(priced, 0)) = count(*), 1000 * fsum(cost) / sum(priced), null)) as cost_per_1k,
    coalesce(min(arms.latency_ms), if(count(nullif(timed, 0)) = count(*), fsum(measured.latency_ms) / sum(timed), null)) as latency_ms
from {{ ref('_board_entries') }}
left join measured using (series_key)
left join arms using (arm)
group by arm
