select arm, dataset, task, knobs from _task_runs
where knobs is not null and arm in (select arm from _series semi join _keys using (series_key))
