create or replace temp macro members(meta) as list_sort(list_filter(
    map_entries(from_json(coalesce(meta, '{{}}'), '"map(varchar, varchar)"')),
    lambda member: member.value <> ''
));

-- Incoming rows whose key is stored already, each with the first field that differs, if one does.
create or replace temp table _overlap as
select
    series_key,
    case_id,
    repeat,
    new._part,
    new._origin,
    new._row,
    case
        when new.score is distinct from old.score then ['score', old.score::varchar, new.score::varchar]
        when new.slice is distinct from old.slice then ['slice', old.slice, new.slice]
        when new.input is distinct from old.input then ['input', old.input, new.input]
        when new.input_digest is distinct from old.input_digest then ['input_digest', old.input_digest, new.input_digest]
        when new.expected is distinct from old.expected then ['expected', old.expected, new.expected]
        -- CSV cannot tell an empty output from none.
        when coalesce(new.output, '') <> coalesce(old.output, '') then ['output', old.output, new.output]
        when new.error is distinct from old.error then ['error', old.error, new.error]
        when new.tokens_in is distinct from old.tokens_in then ['tokens_in', old.tokens_in::varchar, new.tokens_in::varchar]
        when new.tokens_out is distinct from old.tokens_out
            then ['tokens_out', old.tokens_out::varchar, new.tokens_out::varchar]
        when new.latency_ms is distinct from old.latency_ms
            then ['latency_ms', old.latency_ms::varchar, new.latency_ms::varchar]
        when new.cost is distinct from old.cost then ['cost', old.cost::varchar, new.cost::varchar]
        when new.meta::varchar is not distinct from old.meta::varchar then null
        -- CSV gives "3" where JSON gives 3, and a blank cell where JSON has no key.
        when members(new.meta) <> members(old.meta) then ['meta', old.meta::varchar, new.meta::varchar]
    end as difference
from _incoming as new
join (from _results where series_key in (select series_key from _keys)) as old using (series_key, case_id, repeat);
