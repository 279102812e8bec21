/*
help = "The contract of each side of each comparison: the fields that are stored, and the values of its control columns."
accepts = "_case_scores"
*/
with sides as (
    select comparison, side, arm, series_key, dataset, metric, direction_from
    from {{ ref('_comparisons') }}
    cross join lateral (values ('baseline', baseline, baseline_key), ('candidate', candidate, candidate_key)) as each (side, arm, series_key)
    where series_key is not null
),

stored as (
    select
        comparison, side, series_key, field, value, null::varchar as doubt,
        -- A flag or the project file then says it for both arms.
        if(field = 'direction', direction_from <> 'stored', list_contains({{ resolved.overridden | string }}::varchar[], field)) as is_overridden
    from sides
    join {{ ref('_pooled_contracts') if resolved.pools_runs else 'contracts' }} using (arm, dataset, metric)
)
{% if resolved.controls %},

columns as (
    select
        comparison, side, series_key, 'control.' || name as field,
        string_agg(distinct one_spelling(seen.value), ' | ' order by one_spelling(seen.value)) as value,
        quoted(arm) || ' has no column ' || quoted(name) as lack
    from sides
    cross join unnest([{{ resolved.controls | join(', ') }}]) as controls (name)
    left join {{ ref('_control_values') }} as seen using (series_key, name)
    group by comparison, side, series_key, arm, name
)

select
    comparison, side, series_key, field, coalesce(columns.value, stored.value) as value,
    if(coalesce(columns.value, stored.value) is null, lack, null) as doubt, coalesce(is_overridden, false) as is_overridden
from stored
full join columns using (comparison, side, series_key, field)
{% else %}
select * from stored
{% endif %}
