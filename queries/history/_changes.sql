/*
help = "The settings that changed for a whole run at or next to each event. What changes most nights, as a date or a seed does, is no setting."
materialize = true
*/
{% set rows = ref('_repeats', using={'_requested': '_history_list'}) %}
with near as materialized (
    select * from {{ ref('_history_runs') }} as runs
    where exists (from {{ ref('_events') }} where series = runs.series and runs.run between run - 5 and run + 4)
),

-- One row of each run shows which columns are worth reading in full.
sampled as materialized (
    select series, run, series_key, key as name, value ->> '$' as value
    from (
        select series_key, arg_min(meta, case_key) as meta from {{ rows }}
        where series_key in (select series_key from near) and score is not null
        group by series_key
    )
    join near using (series_key)
    cross join json_each(meta)
    where type <> 'NULL'
),

doubted as materialized (
    select series_key, name
    from sampled
    window same_column as (partition by series, name)
    qualify count(distinct value) over same_column between 2 and greatest(2, count(*) over same_column - 3)
),

whole as (
    select series_key, name
    from (select series_key, name, meta ->> _json_pointer(name) as value from {{ rows }} join (select distinct * from doubted) using (series_key) where score is not null)
    group by series_key, name
    having min(value) = max(value) and 2 * count(value) > count(*) and count(*) > 1
),

-- What holds for the whole of a run: the columns that have one value in it, its contract and its knobs.
settings as materialized (
    select series, run, name, value, false as is_declared from sampled semi join whole using (series_key, name)
    union
    select series, run, regexp_replace(field, '^control[.]', ''), value, true from near join contracts using (arm, dataset, metric) where field <> 'controls'
    union
    select series, run, name, coalesce(config ->> _json_pointer(name), 'unset'), false
    from near
    join arms using (arm)
    join (select distinct series, unnest(json_keys(config)) as name from near join arms using (arm)) using (series)
    where config is not null
),

steps as (
    select
        series, run, name, is_declared, lag(value) over in_order as before, value as after,
        if(is_declared, before <> after and contract_differs(name, before, after), one_spelling(before) <> one_spelling(after)) as differs
    from settings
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
