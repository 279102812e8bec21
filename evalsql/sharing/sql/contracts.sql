-- Where both sides have a series, its tasks' declarations are joined afresh.
create or replace temp table _joined as
select arm, dataset, metric, field, string_agg(distinct value, ' | ' order by value) as value
from _task_contracts
join _keys using (series_key)
where is_shared
group by all;

delete from contracts where (arm, dataset, metric, field) in (select (arm, dataset, metric, field) from _joined);

insert into contracts from _joined;

insert into contracts by name from {theirs}.contracts anti join contracts as old using (arm, dataset, metric, field);

-- A series has one direction, and one way to become a score.
select arm, dataset, metric, min(field || ' ' || value), max(field || ' ' || value)
from _task_contracts
join _keys using (series_key)
where is_shared and field in ('direction', 'aggregate', 'formula')
group by arm, dataset, metric, field = 'direction', case when field <> 'direction' then task end
having min(field || value) <> max(field || value)
order by all
limit 1;
