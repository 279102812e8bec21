delete from _results where series_key in (select series_key from _removed);
delete from _task_contracts where series_key in (select series_key from _removed);
delete from _series where arm in (select arm from _removed);
delete from contracts where arm in (select arm from _removed);
delete from _task_runs where arm in (select arm from _removed);
delete from _arm_places where arm in (select arm from _removed);
delete from sources where arm in (select arm from _removed);
delete from arms where arm in (select arm from _removed);
delete from _cases where case_key not in (select case_key from _results);
