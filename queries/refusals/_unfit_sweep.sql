/*
help = "Refuses a sweep with no one metric to rank on, and arms that lack it."
*/
with choices as (
    select
        bool_or(chosen) as is_chosen,
        listed(list(format('--dataset {} --metric {} ({} arms)', dataset, metric, holders) order by dataset, metric), 12) as offers
    from (select distinct dataset, metric, holders, chosen from {{ ref('_sweep_arms') }} where metric is not null)
),

absent as (
    select
        format('{} with no results for {} on {} ({})', counted(count(*), 'arm'), metric, dataset,
            listed(list(quoted(arm) order by arm))) as subject,
        {{ 'true' if (sweep or arms) and missing == 'refuse' else 'false' }} as is_refused
    from (select arm from {{ ref('_sweep_arms') }} where is_member group by arm having bool_or(chosen) is not true)
    cross join (select dataset, metric from {{ ref('_entrants') }} where is_reference)
    {% if not (sweep or arms) %}
    semi join _series using (arm, dataset)
    {% endif %}
    group by metric, dataset
)

select
    case
        when not is_known
            then 'There is no sweep ' || quoted({{ sweep }}) || ' among the arms described by `evalsql ingest --into arms`.'
        when {{ dataset }} = {{ confirm }} then 'The dataset that picks the winner cannot also confirm it. Give --confirm another.'
        when is_chosen is null then concat(
            'There is nothing to rank: ',
            coalesce('no other arm shares results with ' || quoted({{ baseline }}), 'no two arms share results'),
            ' for the metric ' || quoted({{ metric }}), ' on the dataset ' || quoted({{ dataset }}),
            ' in the sweep ' || quoted({{ sweep }}), ' outside ' || quoted({{ confirm }}),
            '. `evalsql run summary` shows what each arm holds.'
        )
        when not is_chosen then 'The arms have more than one dataset or metric. Choose from: ' || offers || '.'
    end as refusal,
    if(is_known, null, {{ sweep }}) as mistyped,
    known
from choices
cross join (
    select list(distinct sweep) as known,
        {{ sweep }} is null or coalesce(list_contains(known, {{ sweep }}), false) as is_known from arms
)

union all by name

select
    if(is_refused, 'The sweep has ' || subject || '. Ingest their results, or leave them out with --missing drop.', null) as refusal,
    'Leaving out ' || subject || '.' as note
from absent
