-- For each incoming series: its own stored classes, then those of the arms that have more rows.
select distinct incoming.series_key, other.series_key, other.arm, value
from _series as incoming
join _series as other using (dataset, metric)
join _task_contracts on _task_contracts.series_key = other.series_key and field = 'classes'
where incoming.series_key in (select series_key from _keys)
    and (other.series_key = incoming.series_key or other.row_count > incoming.row_count)
order by other.series_key <> incoming.series_key, other.arm
