/*
help = "Refuses an --ignore-contract that names no field, which would otherwise leave the user thinking that it did."
accepts = "_case_scores"
*/
{% if ignore_contract %}
with fields as (
    select field from {{ ref('_boundaries') }}
    union select field from contracts
    union select 'control.' || unnest(string_split(value, ',')) from contracts where field = 'controls'
    union select 'control.' || unnest([{{ definitions.controls | join(', ') }}]::varchar[])
    union select unnest(['schema_version', 'definition', 'unit', 'aggregation', 'direction'])
),

known as (
    select field from fields where not is_derived_field(field)
)

select
    if(
        is_derived_field(named),
        'A contract''s ' || named || ' comes from the results themselves, so it cannot be ignored.',
        'There is no contract field ' || quoted(named) || ' to ignore.'
    ) as refusal,
    if(is_derived_field(named), null, named) as mistyped,
    (select list(distinct name) from (select unnest([field, split_part(field, '.', -1)]) as name from known)) as known
from unnest({{ ignore_contract }}::varchar[]) as given (named)
where not exists (from known where names_field(named, field))
order by named
{% endif %}
