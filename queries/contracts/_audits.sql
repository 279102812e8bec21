/*
help = "The contract check of several candidates: one row for each, with its decision and the boundaries behind it."
check = true

[params]
audited = { required = false, help = "Every candidate's rows of `contract`, as JSON." }
*/
with boundaries as (
    select unnest(from_json({{ audited }}, '[{"position": "integer", "boundary": "varchar", "baseline": "varchar",
        "candidate": "varchar", "status": "varchar", "mechanical_delta": "double", "decision": "varchar", "detail": "varchar",
        "baseline_name": "varchar", "candidate_name": "varchar"}]'), recursive := true)
)

select
    baseline_name, candidate_name,
    min(try_cast(baseline as double)) filter (where boundary = 'value') as baseline_value,
    min(try_cast(candidate as double)) filter (where boundary = 'value') as candidate_value,
    mechanical_delta, decision,
    case decision when 'reject' then 'fail' when 'abstain' then 'unknown' else 'pass' end as status,
    {% for name, condition in [('differs', "status = 'fail'"), ('missing', "status = 'unknown'"), ('ignored', "detail = 'ignored, as asked'")] %}
    coalesce(list(distinct boundary order by boundary) filter (where boundaries.{{ condition }}), []) as {{ name }}{{ '' if loop.last else ',' }}
    {% endfor %}
from boundaries
group by position, baseline_name, candidate_name, mechanical_delta, decision
order by position
