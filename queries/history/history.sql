/*
help = "Each run's score on each dataset and metric, and its `level`: the score on a fixed mix of cases, those of the latest run."
materialize = true
*/
-- Cases with the same first and last run are a cohort, and a run's effect is measured within cohorts.
with cells as materialized (
    select series, first_run, last_run, run, count(*) as size, count(score) as scored,
        fsum(weight * (score - mean)) as deviation, fsum(weight * (score - centre)) as total
    from (
        select series, first_run, first_run + len(scores) - 1 as last_run, weight, mean, centre,
            unnest(scores) as score, unnest(range(first_run, last_run + 1)) as run
        from {{ ref('_case_histories') }}
        join {{ ref('_history_series') }} using (dataset, metric)
    )
    group by all
),

-- First guess: add up the steps from each run to the next.
chained as (
    select series, run, sum(coalesce(fsum(size * step) / sum(size) filter (where step is not null), 0)) over (partition by series order by run) as guess
    from (
        select *, deviation / scored - lag(deviation / scored) over (partition by series, first_run, last_run order by run) as step
        from cells
        where scored > 0
    )
    group by series, run
),

-- Steps drift, so each cohort is then placed by all of its runs, and each run by all of its cohorts.
effects as (
    select series, run, fsum(deviation + scored * cohort_effect) / sum(scored) as effect, fsum(total) / sum(scored) as mean
    from (
        select *, fsum(scored * guess) over cohort / sum(scored) over cohort as cohort_effect
        from cells
        join chained using (series, run)
        where scored > 0
        window cohort as (partition by series, first_run, last_run)
    )
    group by series, run
),

turnover as (
    select
        series, run, coalesce(sum(size) filter (where run = first_run and run > 1), 0)::bigint as added,
        coalesce(lag(sum(size) filter (where run = last_run)) over (partition by series order by run), 0)::bigint as retired,
        run > 1 and min(first_run) = run as is_cut_off
    from cells
    group by series, run
),

-- `mix` is what a run's score would gain on the cases of the latest run.
levels as (
    select
        series, run, added, retired,
        -- No case links the runs before such a cut to the latest.
        if(run < max(if(is_cut_off, run, 0)) over same_series, null, effect - mean - arg_max(effect - mean, run) over same_series) as mix
    from turnover
    left join effects using (series, run)
    window same_series as (partition by series)
)

select
    arm, started_at, "commit", dataset, metric, cases, unscored, score,
    if(span is null or mix is null, score + mix, greatest(0, least(span, score + mix))) as level, added, retired, se, scale, time_from
from {{ ref('_run_summaries') }}
left join levels using (series, run)
order by dataset, metric, run
