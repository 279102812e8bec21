-- With --replace, a field gives way only to a new value for it.
delete from _task_contracts as old
using _declared as new
where (new.series_key, new.field) = (old.series_key, old.field) and (
    new.task is not distinct from old.task
    or (new.by_user and new.field = 'direction')
    or new.series_key in (select series_key from _keys where is_whole)
)
