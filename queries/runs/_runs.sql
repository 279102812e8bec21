/*
help = "The runs of a name, numbered from the oldest. `is_tied` where nothing says that a run came after the one before it."

[params]
name = { required = false, names = "runs", help = "Whose runs: the arms called NAME or NAME@RUN. Default: the only name with runs, else every arm." }
*/
with named as (
    select arm, coalesce(arm = {{ name }} or starts_with(arm, {{ name }} || '@'), true) as is_run
    from arms
    where arm in (select arm from _series)
    -- Failing those, the arms that are the name and a date, as files such as rag_2026-12-17.csv give.
    qualify is_run or (
        not bool_or(is_run) over ()
        and regexp_replace(arm, '[-_/ ]?20[0-9]{2}[-_.]?[0-9]{2}[-_.]?[0-9]{2}([T_-][0-9][-0-9_:]*[0-9])?[-_/]?', '') = {{ name }}
    )
),

numbered as (
    select
        arm, started_at, time_from, "commit",
        -- Runs with one time, whose names differ only in their last number, go by that number.
        if(contains(arm, '@'), regexp_replace(arm, '[0-9]+([^0-9]*)$', '#\1'), arm) as pattern,
        try_cast(regexp_extract(arm, '([0-9]+)[^0-9]*$', 1) as double) as number
    from arms
    semi join named using (arm)
)

select
    (row_number() over in_order)::integer as run, arm, started_at, time_from, "commit",
    coalesce(started_at is not distinct from lag(started_at) over in_order and pattern <> lag(pattern) over in_order, false) as is_tied
from numbered
window in_order as (order by started_at nulls first, pattern, number, arm)
order by run
