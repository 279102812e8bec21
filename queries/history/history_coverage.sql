/*
help = "Each dataset and metric of a history, with what its search for shifts could not see."
materialize = true
*/
select
    series, dataset, metric, runs, aggregate, spread is not null as is_traced, is_binary, rewritten,
    series in (select series from {{ ref('_moves') }}) as is_tested,
    list(arm order by run) filter (where run > 1 and (series, run) not in (select (series, run) from {{ ref('_moves') }})) as unlinked,
    arg_max(arm, run) as last_arm, last_arm <> (select arg_max(arm, run) from {{ ref('_runs') }}) as is_absent,
    arg_max(unscored / (cases + unscored), run) as unscored_share,
    arg_max(cases + unscored, run) as last_size, arg_max(cases + unscored, if(run < runs, run, null)) as size_before
from {{ ref('_history_series') }}
join (select series, run, arm, cases, unscored from {{ ref('_run_summaries') }}) using (series)
group by series, dataset, metric, runs, aggregate, spread, is_binary, rewritten
order by series
