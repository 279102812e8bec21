insert into _task_contracts
from _declared
except
from _task_contracts;

delete from contracts
using _series as series
where series.series_key in (select series_key from _keys)
    and (contracts.arm, contracts.dataset, contracts.metric) = (series.arm, series.dataset, series.metric)
    and contracts.field in (select field from _task_contracts as declared where declared.series_key = series.series_key);

insert into contracts
select arm, dataset, metric, field, string_agg(distinct value, ' | ' order by value)
from _task_contracts
join _series using (series_key)
where series_key in (select series_key from _keys)
group by all;
