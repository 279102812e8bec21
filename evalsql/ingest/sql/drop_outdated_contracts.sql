-- declare_contracts.sql puts back what other tasks of the series still declare.
delete from contracts
using _series as series, _outdated as outdated
where series.series_key = outdated.series_key
    and (contracts.arm, contracts.dataset, contracts.metric) = (series.arm, series.dataset, series.metric)
    and contracts.field = outdated.field
    and (series.series_key, outdated.field) in (select (series_key, field) from _task_contracts);

delete from _task_contracts as old
using _outdated as outdated
where (old.series_key, old.field) = (outdated.series_key, outdated.field) and (outdated.by_user or old.by_user is not true)
    and (old.task is not distinct from outdated.task or old.series_key in (select series_key from _keys where is_whole))
