/*
help = "Refuses a mistyped slice or meta key, where an empty result would pass for an answer."

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
by = { required = false, help = "Group by this meta key instead of by slice." }
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. Default: the metric's own; `none` turns that off." }
*/
{% if (slice or by or cluster) and resolved.series %}
with missed as materialized (
    {% for kind, name in [('slice', slice), ('meta key', by), ('meta key', cluster)] if name %}
    select '{{ kind }}' as kind, {{ name }} as name
    where not exists (
        select 1 from {{ ref('_repeats') }}
        where {{ 'slice = %s' % name if kind == 'slice' else 'case_label(\'\', meta, %s, task) is not null' % name }}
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
