-- Each wanted figure: repeats are reduced, cases aggregated, and the units of a macro average weighed equally.
with named as not materialized (
    select * from ({rows}) join (select series_key, arm, dataset, metric from _series) using (series_key)
),

terms as (
    select total, {unit} as unit, stored.case_id, stored.repeat, {is_unscored} as is_unscored, {terms}
    from (select *, {counts} as counts from named semi join _wanted using (series_key)) as stored
    join _wanted as wanted
        on (wanted.scope, wanted.series_key) = (stored.scope, stored.series_key) and wanted.task is not distinct from stored.task
        and (wanted.slice is null or wanted.slice = stored.slice)
    {beside}
),

cases as (
    select total, unit, case_id, {reduced} from terms group by total, unit, {draw}
),

units as (
    select
        total, {figure} as figure,
        count(distinct case_id) as cases, count(distinct case_id) filter (where term_1 is not null) as scored_cases
    from cases
    group by total, unit
)

select total, if(isfinite(favg(figure)), favg(figure), null), sum(cases), sum(scored_cases) from units group by total
