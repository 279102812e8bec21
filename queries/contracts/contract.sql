/*
help = "Whether two numbers measure the same thing: one row per boundary of the metric contract, and the decision."
check = true
guards = ["_faulty_diff"]
*/
{% set order = "['schema_version', 'population', 'rows', 'expected', 'control', 'metric', 'definition', 'unit', 'aggregation', 'direction', 'value']" %}
with required (field) as (
    select unnest(['schema_version', 'population', 'rows', 'metric', 'definition', 'unit', 'aggregation', 'direction', 'value'])
),

sides as (
    select
        field,
        if(field = 'direction', 'higher', null) as implied,
        coalesce(min(value) filter (where side = 'baseline'), implied) as baseline,
        coalesce(min(value) filter (where side = 'candidate'), implied) as candidate,
        string_agg(distinct doubt, '; ' order by doubt) as doubt
    from {{ ref('_contract_fields') }}
    full join required using (field)
    group by field
),

-- Those that are not `binding` are only listed.
boundaries (boundary, baseline, candidate, doubt, binding) as (
    select field, baseline, candidate, doubt, not starts_with(field, 'metrics.')
    from sides
    where field <> 'name' and not (starts_with(field, 'metrics.') and baseline is not null and candidate is not null)
    {% if params_diff %}

    union all
    select if(controls = [], 'params.', 'control.') || name, old, new, null, controls <> []
    from {{ ref('_dvc_parameters') }}
    where old is distinct from new or (controls <> [] and old is not null)

    union all
    select 'control.' || absent, 'not in the diff', 'not in the diff', null, true
    from {{ ref('_dvc_parameters') }}
    where absent is not null
    {% endif %}
),

judged as (
    select
        *,
        boundary <> 'value' and contract_differs(boundary, baseline, candidate) as differs,
        case
            when not binding then 'pass'
            when differs then 'fail'
            when baseline is null or candidate is null or doubt is not null then 'unknown'
            else 'pass'
        end as status,
        case
            when doubt is not null then doubt
            when not binding then case when baseline is null then 'added' when candidate is null then 'removed' else 'changed' end
                || ', and not part of the contract'
            when differs then 'differs'
            when baseline is null and candidate is null then 'missing from both'
            when baseline is null then 'missing from the baseline'
            when candidate is null then 'missing from the candidate'
        end as detail
    from boundaries
)

select
    boundary, baseline, candidate, status,
    (select candidate::double - baseline::double from sides where field = 'value') as mechanical_delta,
    case
        when bool_or(status = 'fail') over () then 'reject'
        when bool_or(status = 'unknown') over () then 'abstain'
        else 'accept'
    end as decision,
    detail,
    (select baseline from sides where field = 'name') as baseline_name,
    (select candidate from sides where field = 'name') as candidate_name
from judged
order by not binding, list_position({{ order }}, split_part(boundary, '.', 1)) nulls last, boundary, baseline, candidate
