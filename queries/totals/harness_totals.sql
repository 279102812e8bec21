/*
help = "The figures that a harness itself reported for two arms, each beside its recount from the stored cases."

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
metric = { required = false, names = "", help = "Only this metric. Default: all." }
dataset = { required = false, help = "Only this dataset. Default: all." }
*/
with figures as (
    -- The figures of a task that was run in shards each cover other cases, so they pair with nothing.
    select *, if(count(*) over alike > 1, arm || ':' || row_number() over (alike order by reported, source), '') as shard
    from _totals
    where arm in ({{ baseline }}, {{ candidate }})
        and metric = coalesce({{ metric }}, metric) and dataset = coalesce({{ dataset }}, dataset)
    window alike as (partition by arm, dataset, metric, task, task_group)
),

paired as (
    select
        dataset, metric, task, task_group, shard,
        {% for side, arm in [('baseline', baseline), ('candidate', candidate)] %}
        min(reported) filter (where arm = {{ arm }}) as {{ side }}_reported,
        min(recount) filter (where arm = {{ arm }}) as {{ side }}_recount,
        {% endfor %}
        case when not bool_and(agrees) then false when count(agrees) = count(*) then true end as agrees,
        bool_and(has_rows) as has_rows,
        string_agg(quoted(arm) || ': ' || problem, ' ' order by arm <> {{ baseline }}) as problem
    from figures
    group by all
)

select
    dataset, metric, task, task_group,
    baseline_reported, candidate_reported, candidate_reported - baseline_reported as reported_delta,
    baseline_recount, candidate_recount, agrees, has_rows, problem
from paired
order by dataset, metric, task_group nulls last, task nulls first, shard
