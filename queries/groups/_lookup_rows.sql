/*
help = "Each key of the analyst's tables that this call reads, once, with its value and any `other` that it also has."
materialize = true
*/
{% set width = definitions.lookups | map(attribute='own_keys') | map('length') | max | default(0) %}
select *, if(value is null, null, cast(json_object(name, value) as varchar)) as patch
from (
    {% for lookup in definitions.lookups %}
    select
        {{ loop.index }} as place, {{ lookup.name }} as name,
        {% for number in range(width) %}
        {{ lookup.own_keys[number] | default('cast(null as varchar)') }} as key_{{ loop.index }},
        {% endfor %}
        min({{ lookup.value }}) as value, nullif(max({{ lookup.value }}), min({{ lookup.value }})) as other,
        min(concat_ws(' and ', {{ lookup.terms | join(', ') }})) as described
    from {{ lookup.table }}
    group by all
    {{ '' if loop.last else 'union all' }}
    {% else %}
    select 0 as place, '' as name, '' as value, '' as other, '' as described where false
    {% endfor %}
)
