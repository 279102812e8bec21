/*
help = "A row if the candidate is one of three or more runs, which can show that a case is flaky."
*/
select count(*) as runs
from {{ ref('_runs', name=candidate.without_run) }}
join (select arm from {{ ref('_metrics') }} semi join {{ ref('_comparisons') }} using (dataset, metric)) using (arm)
having count(*) >= 3 and not bool_or(is_tied and time_from = 'ingest')
