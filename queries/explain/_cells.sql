/*
help = "The smallest groups that the search counts: a column's values or, for many numbers, the ranges between their percentiles."
materialize = true
*/
with described as (
    select * from {{ ref('_traits') }} where not differs
),

ranked as (
    select comparison, name, number,
        sum(len(cases)) over (partition by comparison, name order by number) as cases_so_far,
        sum(len(cases)) over (partition by comparison, name) as numbered_cases
    from described
    where number is not null
),

amounts as (
    select comparison, name, count(distinct number) > _few_numbers() as is_binned, list_distinct([
        {% for operator, percent in [('<=', 10), ('<=', 25), ('<=', 50), ('>', 50), ('>', 75), ('>', 90)] %}
        {operator: '{{ operator }}', number: min(number) filter (where 100 * cases_so_far >= {{ percent }} * numbered_cases)},
        {% endfor %}
    ]) as cuts
    from ranked
    join (select comparison, name, sum(len(cases)) as valued_cases from described group by all) using (comparison, name)
    where _holds_amounts(name, numbered_cases, valued_cases)
    group by comparison, name
),

cells as (
    select
        comparison, name, if(is_binned and number is not null, null, value) as value, if(number is null, null, cuts) as cuts,
        len([_cut for _cut in cuts if number > _cut.number]) as cuts_below, max(number) as highest, flatten(list(cases)) as cases
    from described
    left join amounts using (comparison, name)
    -- Neither a rare value nor a long text makes a group.
    where (number is not null and cuts is not null) or (len(cases) >= 20 and length(value) <= 200)
    group by all
)

select (row_number() over (order by comparison, name, value, highest))::integer as cell, * exclude (cuts_below) from cells
