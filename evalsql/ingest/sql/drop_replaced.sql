-- A harness's file takes back what the harness said of its task. A direction stays until another is declared.
delete from _task_contracts as old
where not by_user
    and field <> 'direction'
    and exists (from _keys where series_key = old.series_key and not is_whole and task is not distinct from old.task);

delete from contracts
where (arm, dataset, metric) in (select (arm, dataset, metric) from _series semi join _keys using (series_key));

-- A table replaces its whole series, and a harness's file only its tasks.
create temp table _dropped as
select rowid as row_id, series_key
from _results as old
where series_key in (select series_key from _keys)
    and (
        series_key in (select series_key from _keys where is_whole)
        or (series_key, coalesce(task, '')) in (select (series_key, coalesce(task, '')) from _keys)
    );

delete from _results where rowid in (select row_id from _dropped);

select series_key, count(*) from _dropped group by series_key;
