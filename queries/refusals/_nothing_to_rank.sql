/*
help = "Refuses a mistyped sweep, and refuses to guess what to rank on."
*/
with sweeps as (
    select list(distinct sweep) as known, {{ sweep }} is null or coalesce(list_contains(known, {{ sweep }}), false) as is_known
    from arms
),

choices as (
    select
        bool_or(chosen) as is_chosen,
        listed(list(format('--dataset {} --metric {} ({} arms)', dataset, metric, arms) order by dataset, metric), 12) as offers
    from {{ ref('_sweep_choices') }}
)

select
    case
        when not is_known then 'There is no sweep ' || quoted({{ sweep }}) || ' among the arms described by `evalsql ingest --into arms`.'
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
from sweeps, choices
