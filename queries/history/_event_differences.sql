/*
help = "What `explain` searches for each event: whether each case changed for good there, or else its change in score."
*/
with changes as (
    select
        event, series, run, case_key, run - first_run as runs_before,
        if(is_by_case, ((event, case_key) in (select (event, case_key) from {{ ref('_event_cases') }}))::double,
            list_avg(scores[runs_before + 1:runs_before + width]) - list_avg(scores[greatest(1, runs_before - width + 1):runs_before])) as delta
    from {{ ref('_case_histories') }}
    join {{ ref('_searched_events') }} using (dataset, metric)
    where runs_before between 1 and len(scores) - 1
),

-- A run on each side, so that a column which differs between runs is left out.
sides as (
    select event, series_key
    from {{ ref('_searched_events') }} as events
    join {{ ref('_history_runs') }} as runs on runs.series = events.series and runs.run in (events.run - 1, events.run)
)

select event as comparison, case_key, delta, slice, task, expected, meta
from changes
left join (
    select event, stored.* from {{ ref('_repeats', using={'_requested': '_history_list'}) }} as stored join sides using (series_key)
    -- The row of a call that failed may say only a part of its case.
    qualify score is not null or (meta is not null and count(score) over (partition by event, case_key) = 0)
) using (event, case_key)
where delta is not null
