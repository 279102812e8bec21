delete from _task_runs as old
where exists (from _new_runs where arm = old.arm and dataset = old.dataset and task is not distinct from old.task);

insert into _task_runs by name from _new_runs;

select arm from _task_runs semi join _new_runs using (arm) group by arm having count(distinct model_digest) > 1 order by arm;
