/*
help = "The values that each compared series has in each of its metric's control columns."
materialize = true
*/
{% for name in resolved.controls or ["''"] %}
select distinct series_key, {{ name }} as name, case_label(slice, meta, {{ name }}) as value from {{ ref('_repeats') }}
{{ '' if loop.last else 'union all' }}
{% endfor %}
