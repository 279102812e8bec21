-- A figure goes with any of the rows that it covers, and one that has no rows goes with its task.
delete from _totals as old
where exists (
    from (select series_key, task, is_whole from _keys) as replaced
    join _series as series using (series_key)
    where (series.arm, series.dataset) = (old.arm, old.dataset)
        and (series.metric = old.metric or not (old.has_rows or is_whole))
        and (is_whole or list_position(old.tasks, replaced.task) is not null)
);

delete from _run_notes as old
where exists (
    from (select series_key, task, is_whole from _keys) as replaced
    join _series as series using (series_key)
    where (series.arm, series.dataset) = (old.arm, old.dataset) and replaced.task is not distinct from old.task
        -- A table replaces its whole series, and with them what was said of its own rows.
        and (not is_whole or starts_with(old.note, 'The slices '))
);
