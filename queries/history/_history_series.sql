/*
help = "Each dataset and metric of a history. `spread` is the widest range that one case's scores have had, and is null if the metric cannot be traced by case."
materialize = true
*/
select *
from (select distinct series, dataset, metric, runs, gain_sign, scale, aggregate from {{ ref('_run_summaries') }})
left join (
    select
        dataset, metric, max(highest - lowest) as spread, bool_and(is_binary) as is_binary, count(cluster) > 0 as is_clustered,
        count(*) - count(distinct case_key) as rewritten
    from {{ ref('_case_histories') }}
    group by dataset, metric
) using (dataset, metric)
