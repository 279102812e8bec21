delete from _task_runs as old
where exists (from _new_runs where arm = old.arm and dataset = old.dataset and task is not distinct from old.task);

insert into _task_runs by name from _new_runs;
