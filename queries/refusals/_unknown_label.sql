/*
help = "Refuses a mistyped slice or meta key, where an empty result would pass for an answer."

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
by = { required = false, joined_by = ",", help = "Group by this column instead of by slice: a meta key, a dotted path, `expected`, or several with commas. A list gives a group for each element, and numbers are cut into ranges." }
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. Default: the metric's own; `none` turns that off." }
*/
{% macro has(name) %}case_value('', meta, {{ name }}, task, expected) is not null{% endmacro %}
{% if (slice or by or cluster) and resolved.series %}
with missed as materialized (
    {% for name in ([slice, cluster] + (by.keys[1:] or by.keys) | map(attribute='name') | list) if name %}
    select '{{ 'slice' if name is sameas slice else 'meta key' }}' as kind, {{ name }} as name
    where not exists (
        select 1 from {{ ref('_joined_repeats') if definitions.lookups else ref('_repeats') }}
        where {{ 'slice = %s' % name if name is sameas slice else has(name) }}
            {{ 'or ' ~ has(by) if by.keys[1:] and name is not sameas slice and name is not sameas cluster else '' }}
    )
    {{ '' if loop.last else 'union all' }}
    {% endfor %}
),

labels as materialized (
    select 'slice' as kind, slice as name from {{ ref('_repeats') }} as stored join missed on kind = 'slice'
    union
    select kind, unnest(json_keys(meta)) as name from {{ ref('_repeats') }} as stored join missed on kind = 'meta key'
)

select
    'These arms have no ' || kind || ' ' || quoted(name) || '.' as refusal,
    name as mistyped,
    (select list(labels.name) from labels where labels.kind = missed.kind) as known
from missed
anti join labels using (kind, name)
where (kind, name) <> ('meta key', 'slice')
{% endif %}
