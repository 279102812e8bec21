/*
help = "Refuses a --where that cannot be read, or that no case meets, where an empty result would pass for an answer."
*/
{% if not where.terms %}
select 'Cannot read --where ' || quoted(shortened({{ where }})) || '. Write terms such as lang=de, topic="gift cards", lang!=de, lang=null '
    || 'or tokens>500, joined by `and`, and put the whole in single quotes for the shell.' as refusal
{% else %}
{% set is_met = has_rows(ref('_matching_cases')) %}
with seen as materialized (
    {% for term in where.terms %}
    (
        select {{ '' if is_met else 'distinct' }} {{ loop.index }} as place, case_value(slice, meta, {{ term.name }}, task, expected) as text
        from {{ ref('_joined_repeats') if definitions.lookups else ref('_repeats') }}
        where text is not null
        {{ 'limit 1' if is_met else '' }}
    ) {{ '' if loop.last else 'union all' }}
    {% endfor %}
),

columns as materialized (
    select distinct unnest(json_keys(meta)) as name from (select meta from {{ ref('_repeats') }} where meta is not null limit 1000) as sampled
),

terms as (
    {% for term in where.terms %}
    select {{ loop.index }} as place, {{ term.name }} as name, {{ term.value if term.operator == '=' else 'null' }}::varchar as value {{ '' if loop.last else 'union all' }}
    {% endfor %}
),

known as (
    select place, list(distinct value) as known from (select place, unnest(coalesce(elements(text), [text])) as value from seen) group by place
)

select refusal, mistyped, known from (
    select 1 as rank, 'These arms have no column ' || quoted(name) || '.' as refusal, name as mistyped, (select list(name) from columns) as known
    from terms anti join known using (place)
    where name <> 'slice'
    {% if not is_met %}
    union all
    select 2, 'No case has ' || term(name, '=', value) || '.', value, known[:5000]
    from terms left join known using (place)
    where value is not null and not list_contains(coalesce(known, []), value)
    union all
    select 3, 'No case meets --where ' || quoted({{ where }}) || '. `evalsql run discordance --by COLUMN` lists a column''s groups.', null, null
    {% endif %}
)
qualify rank = min(rank) over ()
{% endif %}
