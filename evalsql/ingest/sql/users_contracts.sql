select series_key, task, field, value from _task_contracts
where by_user and series_key in (select series_key from _keys)
