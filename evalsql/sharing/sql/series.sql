-- Each of their series, with its key here.
create or replace temp table _keys as
select
    new.series_key as their_key, new.row_count as their_rows, arm, dataset, metric, old.series_key is not null as is_shared,
    coalesce(
        old.series_key,
        (select coalesce(max(series_key), 0) from _series) + row_number() over (partition by is_shared order by new.series_key)
    )::integer as series_key
from {theirs}._series as new
left join _series as old using (arm, dataset, metric);

insert into _series by name
select new.* replace (_keys.series_key as series_key)
from {theirs}._series as new
join _keys on their_key = new.series_key
where not is_shared
order by new.series_key;

insert into _cases
select (select coalesce(max(case_key), 0) from _cases) + row_number() over (order by case_key), case_id
from {theirs}._cases anti join _cases as old using (case_id)
order by case_key;
