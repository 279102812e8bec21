-- What keeps runs apart from one ingest to the next. All three are null for a run that was stored without them.
-- The file that gave the task.
alter table _task_runs add column path varchar;
-- A digest of the model's settings. Only runs that agree in it share an arm unasked.
alter table _task_runs add column model_digest varchar;
-- The model's and the task's settings, from which arms.config is made.
alter table _task_runs add column knobs varchar;

-- Where the files lie that an arm was named after: a path less its extension, or a folder of shards.
-- Each is kept both in full and relative to the database, so that either may move.
create table _arm_places (
    arm varchar not null,
    place varchar not null
);

insert into _arm_places
select distinct arm, place
from (
    select
        arm,
        unnest([
            path,
            regexp_replace(path, '(?i)(-\d{5}-of-\d{5})?(\.(snappy|zstd|gz))?(\.[a-z]+)?(\.gz|\.zst)?$', ''),
            regexp_replace(path, '([/\\][^/\\]+=[^/\\]*)*[/\\][^/\\]*$', '')
        ]) as written,
    from sources
    where regexp_matches(path, '[/\\]')
), unnest([written, regexp_replace(written, '[^/\\]+=[^/\\]*[/\\]', '', 'g')]) as spellings(place)
where arm in (parse_filename(place), parse_filename(place, true));

-- True for what the user declared, false for what a harness said, and null where that was not recorded.
alter table _task_contracts add column by_user boolean;
update _task_contracts set by_user = true where field = 'direction';
