/*
help = "The same rows, with no score where there is an error or a placeholder."
*/
{% set formula = resolved.formula %}
{% set repeats = ref('_joined_repeats') if definitions.lookups else ref('_repeats') %}
{% set conditions = ([] if resolved.declared('errors') == 'scored' else ['stored.error is null'])
    + (['coalesce(stored.score not in (%s), true)' % resolved.placeholders] if resolved.placeholders else []) %}
{% if formula %}
with counted as (
    select
        stored.*,
        {% for term in formula.terms %}
        {{ term }} as row_term_{{ loop.index }},
        {% endfor %}
        {{ formula.is_complete }} as is_complete,
        {# A row that evalsql counted has a score only if it has its counts, so the tallies need not read them. #}
        {{ (conditions + (['is_complete'] if resolved.is_derived or not formula.reads_own_counts else [])
            + ([] if resolved.is_derived else ['stored.score is not null'])) | join(' and ') }} as is_scored
    from (select *, {{ formula.counts }} as counts from {{ repeats }}) as stored
    {% for name in resolved.formula_metrics %}
    left join (
        select own.series_key, case_key, repeat, if({{ conditions | join(' and ') or 'true' }}, score, null) as score
        from _series as own
        join _series as other on (other.arm, other.dataset, other.metric) = (own.arm, own.dataset, {{ name }})
        join _results as stored on stored.series_key = other.series_key
        {% if resolved.keys %}
        where own.series_key in {{ resolved.keys }}
        {% endif %}
    ) as beside_{{ loop.index }} using (series_key, case_key, repeat)
    {% endfor %}
)

select
    {% if resolved.is_derived %}
    -- With no score of its own, a case has the formula's value on it alone, or 0 where that is undefined.
    * replace (if(is_scored, coalesce(finite({{ formula.over('row_term_{0}') }}), 0), null) as score),
    {% else %}
    * replace (if(is_scored, score, null) as score),
    {% endif %}
    {% for number in resolved.terms %}
    if(is_scored{{ ' and is_complete' if loop.first else '' }}, row_term_{{ number }}, null) as term_{{ number }}{{ '' if loop.last else ',' }}
    {% endfor %}
from counted
{% else %}
select * replace (if({{ conditions | join(' and ') or 'true' }}, score, null) as score) from {{ repeats }} as stored
{% endif %}
