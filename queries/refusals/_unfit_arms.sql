/*
help = "Refuses to score an arm with scores outside its range, an undeclared placeholder, or slices on mixed scales."

[params]
by = { required = false, joined_by = ",", help = "Group by this column instead of by slice: a meta key, a dotted path, `expected`, or several with commas. A list gives a group for each element, and numbers are cut into ranges." }
slice = { required = false, help = "Only the cases of this slice." }
same_unit = { type = "bool", help = "The scores share a unit, even if some look like fractions and others like percentages." }
*/
{% if not resolved.formula and (resolved.range or (resolved.has_data and resolved.has_scores_over_one)) %}
with slices as materialized (
    select comparison, slice, fsum(case_score) / count(case_score) as mean, min(lowest) as lowest, max(highest) as highest,
        max(if(lowest < 0, lowest, null)) as highest_negative
    from {{ ref('_candidate_scores', using={'_requested': '_each_arm'}, missing='drop', by=none, cluster=none) }}
    where case_score is not null{% if slice %} and slice = {{ slice }}{% endif %}
    group by comparison, slice
),

sides as (
    select comparison, '' as among, 'the slice ' || quoted(slice_name(slice)) as name, highest, mean from slices where lowest >= 0
),

problems as (
    select comparison, problem || '. Put them on one scale, score each with --by slice or, if they already share one, pass --same-unit' as problem
    from mixed_scales(sides)
    join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} using (comparison)
    where unit is null and not is_expense(metric) and not {{ same_unit }} and {{ by }} is distinct from 'slice'

    union all
    {% if resolved.range %}
    select comparison, format('its scores run from {:g} to {:g}, and its range is declared as {}. Correct it or, if such a value means no score, declare it with --unscored',
        min(lowest), max(highest), replace({{ resolved.text('range') }}, ',', ' to '))
    from slices
    group by comparison
    having is_outside(min(lowest), max(highest), {{ resolved.range | join(', ') }})
    {% else %}
    select comparison, _placeholder_problem(min(lowest)) || '. ' || _placeholder_remedy(min(lowest), max(highest))
    from slices
    group by comparison
    having {{ resolved.may_hold_placeholders }} and has_placeholder(min(lowest), max(highest_negative), max(highest))
    {% endif %}
)

select 'Cannot score ' || quoted(candidate) || ' (' || metric || ' on ' || dataset || '): ' || problem || '.' as refusal
from problems
join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} using (comparison)
order by comparison
limit 8
{% endif %}
