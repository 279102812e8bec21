/*
help = "Each value of each column, with the cases that have it. A column `differs` if any case's rows disagree on it."
materialize = true

[params]
columns = { type = "list", required = false, help = "Search only these columns. Default: all that describe a case." }
*/
with recursive members as (
    select
        comparison, case_number, is_first,
        -- Where all of a case's rows have a value, these add up to zero.
        if(is_first, other_rows, -1) * (hash(case_number) >> 24)::bigint as mark,
        -- Where a field and a member of `meta` share a name, `case_value` says which counts.
        unnest(['slice', 'task', 'expected'] || if(list_contains(names, 'slice'), [nullif(_name, 'slice') for _name in names], names)) as name,
        unnest([slice, if(list_contains(names, 'task'), null, task), if(list_contains(names, 'expected'), null, expected)] || (meta ->> '$.*')) as text
    from (select * replace (coalesce(meta, '{}') as meta), coalesce(json_keys(meta), []) as names from {{ ref('_searched_rows') }})
),

texts as (
    select comparison, name, text, sum(mark) as imbalance, list(case_number) filter (where is_first) as cases
    from members
    where name is not null and text is not null
    {% if columns %}
        and list_bool_or([is_within(name, _column) or is_within(_column, name) for _column in {{ columns }}])
    {% endif %}
    group by comparison, name, text
),

-- An object's members are columns too, under their dotted paths.
nested as (
    select *, case when starts_with(text, '{') and json_valid(text) then if(contains(name, '.'), 'OTHER', 'OBJECT') end as kind, 1 as level from texts
    union all
    select comparison, name || '.' || member, member_text, imbalance, cases, member_kind, level + 1
    from (
        select *, unnest(json_keys(text)) as member, unnest(text ->> '$.*') as member_text, unnest(json_type(text, '$.*')) as member_kind
        from nested
        where kind = 'OBJECT' and level < 5
    )
    where member_text is not null and not contains(member, '.')
),

valued as (
    select comparison, name, value, bool_or(is_element) as is_element, sum(imbalance) as imbalance, flatten(list(cases)) as cases
    from (
        select comparison, name, imbalance, cases, elements(text) is not null as is_element, unnest(coalesce(elements(text), [text])) as value
        from nested
        where kind is distinct from 'OBJECT'
        {% if columns %}
            and list_bool_or([is_within(name, _column) for _column in {{ columns }}])
        {% endif %}
    )
    group by comparison, name, value
)

select comparison, name, value, cases, bool_or(imbalance <> 0) over same_column as differs,
    if(bool_or(is_element) over same_column, null, as_number(value)) as number
from valued
window same_column as (partition by comparison, name)
