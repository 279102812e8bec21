-- What a reviewer concluded about a case. A null dataset or metric means all of them. The latest note counts.
create table case_notes (
    case_id varchar not null,
    dataset varchar,
    metric varchar,
    status varchar not null check (status in ('known', 'bad-label', 'fixed')),
    note varchar not null,
    noted_at timestamp not null
);

-- When an arm's run started, in UTC; what said so (given, harness, column, name or ingest); and the commit that ran.
alter table arms add column started_at timestamp;
alter table arms add column time_from varchar;
alter table arms add column "commit" varchar;

-- Arms that are stored already get the best that is known of them.
update arms set started_at = known.started_at, time_from = known.time_from, "commit" = known."commit"
from (
    with columns as (
        select arm, min(time) as first, max(time) as last, case when min(hash) = max(hash) then min(hash) end as "commit"
        from (
            select
                series_key,
                list_any_value(json_extract_string(meta,
                    ['started_at', 'run_date', 'run_time', 'run_at', 'timestamp', 'datetime', 'date', 'created_at', 'time'])) as time,
                list_any_value(json_extract_string(meta,
                    ['commit', 'git_sha', 'git_commit', 'commit_sha', 'commit_hash', 'commit_id', 'git_hash'])) as hash
            from _results
            where task is null and regexp_matches(meta, 'time|date|_at|commit|git_')
        )
        join _series using (series_key)
        group by arm
    ),

    texts as (
        select arm, 'harness' as source, run_id as text from _task_runs
        union all select arm, 'harness', run_id from arms
        union all select arm, 'column', unnest([first, last]) from columns
        union all select arm, 'name', case when arm in (select arm from _arm_places) then arm else regexp_extract(arm, '@(.*)', 1) end from arms
    ),

    times as (
        select arm, source, coalesce(
            case when regexp_matches(text, '^20\d\d-.*:.*(Z|[+-]\d\d(:?\d\d)?)$') then make_timestamp(epoch_us(try_cast(text as timestamptz))) end,
            case when regexp_matches(text, '^1\d{9}(\d{3}|\.\d+)?$') then make_timestamp(left(text, 10)::bigint * 1000000) end,
            try_strptime(part.year || part.month || part.day || part.hour || part.minute || rpad(part.second, 2, '0'), '%Y%m%d%H%M%S'),
            try_strptime(part.year || part.month || part.day, '%Y%m%d')
        ) as time
        from (
            select *, regexp_extract(text, '(?:^|[^0-9a-f])(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[T _-]?(\d\d)[-_:.]?(\d\d)[-_:.]?(\d\d)?)?(?:$|[^0-9a-f])',
                ['year', 'month', 'day', 'hour', 'minute', 'second']) as part
            from texts
        )
        union all select arm, 'ingest', ingested_at from sources where arm is not null
    ),

    found as (
        select
            arm,
            min(time) filter (where source = 'harness') as of_harness,
            -- A column whose times lie further apart dates the cases, and not the run.
            case when max(time) filter (where source in ('column', 'name')) - min(time) filter (where source in ('column', 'name')) <= interval 2 days
                then min(time) filter (where source = 'column') end as of_column,
            min(time) filter (where source = 'name') as of_name,
            min(time) filter (where source = 'ingest') as of_ingest
        from times
        group by arm
    )

    select
        arm, "commit", coalesce(of_harness, of_column, of_name, of_ingest) as started_at,
        case started_at when of_harness then 'harness' when of_column then 'column' when of_name then 'name' when of_ingest then 'ingest' end as time_from
    from found
    left join columns using (arm)
) as known
where known.arm = arms.arm;
