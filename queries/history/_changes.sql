/*
help = "The settings that changed for a whole run at or next to each event. What changes most nights, as a date or a seed does, is no setting."
materialize = true
*/
with steps as (
    select
        series, run, name, is_declared, lag(value) over in_order as before, value as after,
        if(is_declared, before <> after and contract_differs(name, before, after), one_spelling(before) <> one_spelling(after)) as differs
    from {{ ref('_settings_by_run') }}
    where not regexp_matches(lower(name), '(^|[^a-z])(date|time|timestamp|datetime|commit|sha|git|night|day|build|job|run|seed)$|_at$|^(git|commit|run|build|job)_?(id|hash|sha|name|number|url)$')
        or is_declared
    window in_order as (partition by series, name, is_declared order by run)
),

nearby as (
    select event, events.run as event_run, steps.*
    from {{ ref('_events') }} as events
    join steps using (series)
    where abs(steps.run - events.run) <= 4 and before is not null
    window same_setting as (partition by event, name, is_declared)
    qualify is_declared or count(*) filter (where differs) over same_setting <= greatest(1, count(*) over same_setting / 3)
)

select
    event, arg_min(arm, (abs(run - event_run), run)) as changed_at,
    list_sort(list(distinct {name: name, before: before, after: after})) as changes,
    case when bool_or(regexp_matches(lower(name), 'judge|grader|rubric')) then 'judge' when bool_or(is_declared) then 'metric' else 'setting' end as kind
from (
    select * from nearby where differs and abs(run - event_run) <= 1
    qualify row_number() over (partition by event, name order by abs(run - event_run), run) = 1
)
join {{ ref('_history_runs') }} using (series, run)
group by event
