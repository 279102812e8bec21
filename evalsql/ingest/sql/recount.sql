-- Each run's mean per metric, for each task and over all of them.
with cases as (
    select _origin, metric, task, case_id, avg(score) as score, sum(score) as total, count(score) as scored_rows
    from ({rows})
    group by all
)

select _origin, metric, task, grouping(task) = 1, count(*), avg(score), sum(total) / nullif(sum(scored_rows), 0)
from cases
group by _origin, metric, rollup (task)
