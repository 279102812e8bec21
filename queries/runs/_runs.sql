/*
help = "The runs of a name, numbered from the oldest. `is_tied` where nothing says that a run came after the one before it."

[params]
name = { required = false, names = "runs", help = "Whose runs: the arms called NAME or NAME@RUN. Default: the only name with runs, else every arm." }
*/
with numbered as (
    select
        arm, started_at, time_from, "commit",
        -- Runs with one time, whose names differ only in their last number, go by that number.
        if(contains(arm, '@'), regexp_replace(arm, '[0-9]+([^0-9]*)$', '#\1'), arm) as pattern,
        try_cast(regexp_extract(arm, '([0-9]+)[^0-9]*$', 1) as double) as number
    from arms
    where arm in (select arm from _series) and coalesce(arm = {{ name }} or starts_with(arm, {{ name }} || '@'), true)
)

select
    (row_number() over in_order)::integer as run, arm, started_at, time_from, "commit",
    coalesce(started_at is not distinct from lag(started_at) over in_order and pattern <> lag(pattern) over in_order, false) as is_tied
from numbered
window in_order as (order by started_at nulls first, pattern, number, arm)
order by run
