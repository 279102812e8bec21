/*
help = "The cases that meet --where. A case's value is the candidate's or, where that has none, the baseline's."
materialize = true
refusals = ["_unmet_condition"]

[params]
where = { required = false, joined_by = " and ", help = "Only the cases that meet this condition, as `explain` and `--by` write it: 'lang=de and tokens>500'." }
*/
with described as materialized (
    select
        case_key, series_key
        {% for term in where.terms %}
        , case_value(slice, meta, {{ term.name }}, task, expected) as value_{{ loop.index }}
        {% endfor %}
    from {{ ref('_joined_repeats') if definitions.lookups else ref('_repeats') }}
)

select case_key
from (select *, series_key in (select candidate_key from {{ ref('_comparisons') }}) as is_candidate from described)
group by case_key
having true
{% for term in where.terms %}
{% set value = 'value_%d' % loop.index %}
{% set meets %}
    {% if term.value is none %}false
    {% elif term.operator in ('=', '!=') %}{{ value }} = {{ term.value }} or list_contains(elements({{ value }}), {{ term.value }})
    {% else %}as_number({{ value }}) {{ term.operator }} {{ term.value }}{% endif %}
{% endset %}
    and {{ 'not' if term.operator == '!=' else '' }} coalesce(
        max((is_candidate, coalesce({{ meets | trim }}, false))) filter (where {{ value }} is not null)[2], {{ term.value is none }}
    )
{% endfor %}
