-- As with a file, only the tasks that they have are replaced. Rows of no task stand for the whole series.
create or replace temp table _replaced as
select distinct _keys.series_key, arm, dataset, metric, task
from {theirs}._results as new
join _keys on their_key = new.series_key
where is_shared;

delete from _task_contracts as old
where exists (from _replaced where series_key = old.series_key and (task is null or task = old.task));

delete from contracts where (arm, dataset, metric) in (select (arm, dataset, metric) from _replaced);

delete from _totals as old
where exists (
    from _replaced
    where (arm, dataset, metric) = (old.arm, old.dataset, old.metric) and (task is null or task in old.tasks)
);

delete from _run_notes as old where exists (from _replaced where (arm, dataset) = (old.arm, old.dataset) and task = old.task);

create or replace temp table _dropped as
select rowid as row_id, series_key
from _results as old
where series_key in (select series_key from _replaced)
    and exists (from _replaced where series_key = old.series_key and (task is null or old.task is null or task = old.task));

delete from _results where rowid in (select row_id from _dropped);

select series_key, count(*) from _dropped group by series_key;
