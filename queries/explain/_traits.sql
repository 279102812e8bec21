/*
help = "Each value of each column, with the cases that have it. A column `differs` if any case's rows disagree on it."
materialize = true

[params]
columns = { type = "list", required = false, help = "Search only these columns. Default: all that describe a case." }
*/
with recursive marked as not materialized (
    -- Where all of a case's rows have a value, their marks add up to zero.
    select *, if(is_first, other_rows, -1) * (hash(case_number) >> 24)::bigint as mark from {{ ref('_searched_rows') }}
),

-- Where a field and a member of `meta` share a name, the one that `case_value` reads counts.
members as (
    select *
    from (select comparison, case_number, is_first, mark, unnest(json_keys(meta)) as name, unnest(meta ->> '$.*') as text from marked)
    where name <> 'slice'
    {% for field in ['slice', 'task', 'expected'] %}
    union all
    select comparison, case_number, is_first, mark, '{{ field }}', {{ field }}
    from marked
    where {{ field }} is not null{{ '' if field == 'slice' else " and (meta ->> '%s') is null" % field }}
    {% endfor %}
),

texts as (
    select comparison, name, text, sum(mark) as imbalance, list(case_number) filter (where is_first) as cases
    from members
    where text is not null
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
    where member_text is not null and not contains(member, '.') and name || '.' || member not in (select name from texts)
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
