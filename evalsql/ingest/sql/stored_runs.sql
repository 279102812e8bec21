select arm, dataset, task, run_id, coalesce(path, ''), model_digest, sha256(knobs)
from _task_runs
where arm = $model or starts_with(arm, $model || '@')
order by arm
