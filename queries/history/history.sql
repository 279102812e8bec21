/*
help = "Each run's score on each dataset and metric, and its `level`: the score on a fixed mix of cases, those of the latest run."
*/
select
    arm, started_at, "commit", dataset, metric, cases, unscored, score,
    if(span is null or mix is null, score + mix, greatest(0, least(span, score + mix))) as level, added, retired, se, scale, time_from
from {{ ref('_run_summaries') }}
left join {{ ref('_levels') }} using (series, run)
order by dataset, metric, run
