/*
help = "Each contract field of each comparison, and whether it `differs`. The pair queries and `audit` both go by this."
accepts = "_case_scores"
materialize = true
refusals = ["_unknown_field"]

[params]
ignore_contract = { type = "list", required = false, help = "Contract fields that may differ, such as grader for two graders. The output gives both values." }
*/
with paired as (
    select
        comparison, field,
        min(value) filter (where side = 'baseline') as before,
        min(value) filter (where side = 'candidate') as after,
        string_agg(distinct doubt, '; ' order by doubt) as doubt,
        coalesce(bool_or(is_overridden), false) as is_overridden
    from {{ ref('_stated_fields') }}
    group by comparison, field
),

-- To declare the default is to agree with a side that declares nothing.
filled as (
    select
        *,
        case field when 'aggregate' then 'mean' when 'reduce' then 'mean' when 'errors' then 'unscored' end as usual,
        coalesce(before, if(after = usual, usual, null)) as baseline,
        coalesce(after, if(before = usual, usual, null)) as candidate
    from paired
)

select
    comparison, field, baseline, candidate, doubt,
    coalesce(field <> 'value' and contract_differs(field, baseline, candidate), false) as differs,
    case
        when is_overridden then 'overridden'
        when len([1 for named in {{ ignore_contract }}::varchar[] if names_field(named, field)]) > 0 then 'ignored'
    end as waiver
from filled
