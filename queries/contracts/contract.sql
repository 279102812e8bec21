/*
help = "Whether two numbers measure the same thing: one row per boundary of the metric contract, and the decision."
check = true
guards = ["_faulty_diff"]
*/
{% set order = "['schema_version', 'population', 'rows', 'expected', 'control', 'metric', 'definition', 'unit', 'aggregation', 'direction',
    'range', 'unscored', 'errors', 'aggregate', 'formula', 'controls', 'reduce', 'cluster', 'value']" %}
with required (field) as (
    select unnest(['schema_version', 'population', 'rows', 'metric', 'definition', 'unit', 'aggregation', 'direction', 'value'])
),

sides as (
    select * from {{ ref('_boundaries', using={'_stated_fields': '_contract_fields'}) }} full join required using (field)
),

-- Those that are not `binding` are only listed.
boundaries (boundary, baseline, candidate, differs, doubt, waiver, binding) as (
    select field, baseline, candidate, differs, doubt, waiver, not starts_with(field, 'metrics.')
    from sides
    where field <> 'name' and not (starts_with(field, 'metrics.') and baseline is not null and candidate is not null)
    {% if params_diff %}

    union all
    select
        if(controls = [], 'params.', 'control.') || name as field, old, new, contract_differs(field, old, new), null, null,
        controls <> []
    from {{ ref('_dvc_parameters') }}
    where old is distinct from new or (controls <> [] and old is not null)

    union all
    select 'control.' || absent, null, null, false, 'not in the diff; write it with `dvc params diff --all --json`', null, true
    from {{ ref('_dvc_parameters') }}
    where absent is not null
    {% endif %}
),

judged as (
    select
        *,
        baseline is null or candidate is null or doubt is not null as is_open,
        case when not binding or waiver is not null then 'pass' when differs then 'fail' when is_open then 'unknown' else 'pass' end as status,
        case
            when waiver = 'ignored' and (differs or is_open) then 'ignored, as asked'
            when waiver = 'overridden' then 'overridden by a flag or the project file'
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
