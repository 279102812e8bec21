/*
help = "Refuses a table of the analyst's that gives a case two values, or none to any case. Says how many it leaves out."
*/
{% if definitions.lookups and resolved.series %}
with counts as materialized (
    {% for lookup in definitions.lookups %}
    select
        {{ loop.index }} as place, {{ lookup.title }} as title, {{ lookup.joined_on }} as joined_on, count(*) as cases,
        count(if(has_value, null, 1)) as lacking, min(if(has_value, null, case_id)) as example
    from (
        select min(case_id) as case_id, count(case_label(slice, meta, {{ lookup.name }})) > 0 as has_value
        from {{ ref('_joined_repeats') }}
        group by case_key
    ) as each_case
    {{ '' if loop.last else 'union all' }}
    {% endfor %}
)

select
    case
        when other is not null then title || ' is both ' || quoted(value) || ' and ' || quoted(other) || ' for ' || described
            || ', so its cases would count twice. Keep one row for each ' || joined_on || '.'
        when lacking = cases and cases > 0 then title || ' has a value for none of these cases, such as ' || quoted(example)
            || ', when joined on ' || joined_on || coalesce('. It has one for ' || described, '') || '.'
    end as refusal,
    case
        when lacking > 0 then format('{} has no value for {:,} of the {:,} cases, such as {}, when joined on {}.', title, lacking, cases, quoted(example), joined_on)
    end as note
from counts
left join (
    select * from {{ ref('_lookup_rows') }} where value is not null
    qualify row_number() over (partition by place order by other is null, described) = 1
) as first_rows using (place)
order by place
{% endif %}
