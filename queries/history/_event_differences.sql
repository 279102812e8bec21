/*
help = "What `explain` searches for each event: whether each case changed for good there, or else its change in score."
*/
with changes as (
    select
        event, series, run, case_key, run - first_run as runs_before,
        if(is_by_case, ((event, case_key) in (select (event, case_key) from {{ ref('_event_cases') }}))::double,
            list_avg(scores[runs_before + 1:runs_before + width]) - list_avg(scores[greatest(1, runs_before - width + 1):runs_before])) as delta,
        -- A case that neither run at the event scored is described by the next one that did.
        if(coalesce(scores[runs_before], scores[runs_before + 1]) is null,
            run - 1 + list_position([_score is not null for _score in scores[runs_before + 1:]], true), null) as later_run
    from {{ ref('_case_histories') }}
    join {{ ref('_searched_events') }} using (dataset, metric)
    where runs_before between 1 and len(scores) - 1
),

-- A run on each side, so that a column which differs between runs is left out.
sides as (
    select distinct event, series_key, case_key
    from (select event, series, case_key, unnest([run - 1, run, later_run]) as run from changes)
    join {{ ref('_history_runs') }} using (series, run)
)

select event as comparison, case_key, delta, slice, task, expected, meta
from changes
left join (
    select event, stored.* from {{ ref('_repeats', using={'_requested': '_history_list'}) }} as stored join sides using (series_key, case_key)
    -- The row of a call that failed may say only a part of its case.
    qualify score is not null or (meta is not null and count(score) over (partition by event, case_key) = 0)
) using (event, case_key)
where delta is not null
