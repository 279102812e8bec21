-- Rows may have been stored without the keys that explain a score, and are the same results all the same.
create or replace temp macro members(meta, stored) as list_sort(list_filter(
    map_entries(from_json(coalesce(meta, '{{}}'), '"map(varchar, varchar)"')),
    lambda member: member.value <> '' and (
        member.key not in ('reason', 'turns', 'tool_calls', 'expected_option', 'output_option')
        or list_contains(json_keys(stored), member.key)
    )
));

-- Incoming rows whose key is stored already, each with the first field that differs, if one does.
create or replace temp table _overlap as
select
    series_key,
    case_id,
    repeat,
    new._table,
    new._origin,
    new._row,
    case
        {differences}
        when new.meta::varchar is not distinct from old.meta::varchar then null
        -- CSV gives "3" where JSON gives 3, and a blank cell where JSON has no key.
        when members(new.meta, old.meta) <> members(old.meta, old.meta) then ['meta', old.meta::varchar, new.meta::varchar]
    end as difference
from _incoming as new
join (from _results where series_key in (select series_key from _keys)) as old using (series_key, case_id, repeat);
