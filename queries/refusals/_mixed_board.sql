/*
help = "Refuses to average datasets that differ in direction or unit, or one whose differences have no standard error."
*/
with datasets as (
    select
        dataset, metric, gain_sign, unit, range, scale, formula, highest, max(abs(score)) as top, count(score) = count(*) as is_defined,
        quoted(dataset) || ' (' || metric || ')' as name
    from {{ ref('_board_scores') }}
    group by all
),

clashes as (
    select
        one.name, other.name as other_name,
        case
            when one.unit <> other.unit then format('their units are {} and {}', one.unit, other.unit)
            when one.range <> other.range then format('their ranges are {} and {}', replace(one.range, ',', ' to '), replace(other.range, ',', ' to '))
            when one.unit = other.unit and one.unit in ('fraction', 'percent') or one.range = other.range then null
            when one.scale = 'fraction' and other.scale <> 'fraction' and other.top > 1
                then format('the first has scores from 0 to 1, and the second reaches {:g}', other.top)
            when one.metric <> other.metric and 'own' in (one.scale, other.scale) and one.unit is distinct from coalesce(other.unit, '')
                then 'they are different metrics, and no common unit is declared'
        end as clash
    from datasets as one
    join datasets as other on one.dataset <> other.dataset
)

select
    'Cannot average ' || arg_max(name, (gain_sign, dataset)) || ', where higher is better, with ' || arg_min(name, (gain_sign, dataset))
    || ', where lower is. Choose datasets of one kind with --datasets.' as refusal
from datasets
having min(gain_sign) <> max(gain_sign)

union all

(
    select format('Cannot average {} with {}: {}. Put them on one scale, choose among them with --datasets or, if they already share one, pass --same-unit.',
        name, other_name, clash)
    from clashes
    where clash is not null and not {{ same_unit }}
    order by name, other_name
    limit 1
)

union all

select 'The formula of ' || name || ' is undefined for some arm. `evalsql run summary` shows which; leave it out with --arms.'
from datasets
where not is_defined

union all

select distinct quoted(dataset) || ' has ' || coalesce(why, 'no case that every arm scored') || ', so its part in a difference cannot be tested. '
    || 'Add results, or leave it out with --datasets.'
from {{ ref('_board_entries') }}
left join (
    select dataset, count(variance) = count(*) or bool_or(formula is not null) as is_sound,
        if(bool_or(aggregate = 'auroc'), 'under 5 cases of a label', 'only one independent case' || if(bool_or(aggregate = 'macro'), ' in some slice', '')) as why
    from {{ ref('_board_differences') }}
    group by dataset
) using (dataset)
where is_sound is not true
