/*
help = "Refuses a formula that names a column which these rows do not have."
*/
{% if resolved.formula_members and not (resolved.is_derived or resolved.formula.reads_own_counts) %}
with members as materialized (
    select series_key, json_keys(any_value(meta)) as names from {{ ref('_repeats') }} where score is not null group by series_key
)

select distinct 'The formula needs a column ' || quoted(name) || ', which ' || quoted(arm) || ' does not have.' as refusal, name as mistyped, names as known
from members
join _series using (series_key)
cross join (select unnest([{{ resolved.formula_members | join(', ') }}]) as name)
where not list_contains(coalesce(names, []), name) and not exists (
    from {{ ref('_repeats') }} as stored where stored.series_key = members.series_key and json_exists(meta, _json_pointer(name))
)
{% endif %}
