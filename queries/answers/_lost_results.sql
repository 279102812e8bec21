/*
help = "What the baseline has and the candidate lacks altogether: a dataset or metric, or every case of a slice."
materialize = true
*/
with lost as (
    select metric || ' on ' || dataset as name from {{ ref('_unshared') }} where not is_shared and arm = {{ baseline }}

    union all

    select 'the slice ' || quoted(slice)
    from {{ ref('tallies', by=none) }}
    where slice is not null
    group by slice
    having bool_and(problem is not distinct from 'missing from candidate') or (sum(candidate_cases) = 0 and sum(baseline_cases) > 0)
)

select count(*) as lost, listed(list(name order by name)) as names from lost
