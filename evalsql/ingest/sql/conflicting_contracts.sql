-- A task declares a field once, and a series has one direction.
select series_key, field, min(value), max(value)
from (from _declared union all from _task_contracts where series_key in (select series_key from _keys))
group by series_key, field, case when field <> 'direction' then task end
having min(value) <> max(value)
order by all
limit 1
