/*
help = "Names the arms that have no results to rank, and refuses contracts that differ where pairing would not see it."

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
*/
with reference as (
    select arm, dataset, metric from {{ ref('_entrants') }} where is_reference
),

absent as (
    select
        format('{} with no results for {} on {} ({})', counted(count(*), 'arm'), metric, dataset,
            listed(list(quoted(arm) order by arm))) as subject,
        {{ 'true' if (sweep or arms) and missing == 'refuse' else 'false' }} as is_refused
    from {{ ref('_sweep_members') }}
    cross join (select dataset, metric from reference)
    where arm not in (select arm from {{ ref('_entrants') }})
        {% if not (sweep or arms) %}
        and (arm, dataset) in (select (arm, dataset) from _series)
        {% endif %}
    group by metric, dataset
),

stated as (
    select arm, field, value from contracts semi join {{ ref('_entrants') }} using (arm, dataset, metric)
),

directed as (
    select arm from stated where field = 'direction'
),

declared as (
    select * from stated
    union all
    -- An arm that declares no direction takes the reference's, and that one's default.
    select arm, 'direction', if(is_expense(metric), 'lower', 'higher')
    from {{ ref('_entrants') }}
    anti join directed using (arm)
    where not is_reference and baseline not in (from directed)
)

select
    if(is_refused, 'The sweep has ' || subject || '. Ingest their results, or leave them out with --missing drop.', null) as refusal,
    'Leaving out ' || subject || '.' as note
from absent

union all

select
    format(
        'Cannot rank {} with {}: the contract differs: {} is {} against {}. They do not measure the same thing; `evalsql audit` shows each boundary.',
        quoted(max((value, arm))[2]), quoted(min((value, arm))[2]), field, quoted(max(value)), quoted(min(value))
    ),
    null
from declared
group by field
having contract_differs(field, min(value), max(value))
