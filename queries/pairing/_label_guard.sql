/*
help = "Refuses a mistyped slice or meta key, with the near matches."
*/
{% from 'words.jinja' import quoted %}
{% if (slice or by or cluster) and not hints('_label_hints').all_found %}
with given as (
    select 'slice' as kind, {{ slice }} as name
    union all
    select 'meta key', unnest([nullif({{ by }}, 'slice'), nullif({{ cluster }}, 'slice')])
),

known as (
    select kind, list(name) as names from {{ ref('_labels') }} group by kind
)

select
    'These arms have no ' || kind || ' ' || {{ quoted('name') }} || '.' as refusal,
    name as mistyped,
    names as known
from given
left join known using (kind)
where name is not null and not coalesce(list_contains(names, name), false)
{% else %}
select null as refusal
{% endif %}
