/*
help = "The slices and tasks that the baseline has scores for and the candidate has none, and the slices that it mostly left unscored."
materialize = true
*/
with groups as (
    select
        comparison, coalesce('the slice ' || quoted(slice), if(count(slice) over (partition by comparison) = 0, 'any case', 'any case without a slice')) as name, sum(baseline_cases) as held,
        coalesce(sum(cases) filter (where problem = 'missing from candidate'), 0) as absent,
        coalesce(sum(cases) filter (where problem = 'missing from candidate' or candidate_cases = 0), 0) as unscored,
        sum(cases) as cases
    from {{ ref('tallies', by=none) }}
    group by comparison, slice

    union all

    select comparison, 'the task ' || quoted(task), held, 0, held, held from {{ ref('_tasks') }} where kept = 0
)

select
    comparison,
    -- A lone case that ended in an error is no crashed task.
    listed(list(name order by name) filter (where held > 0 and (absent = cases or (unscored = cases and held > 1)))) as lost,
    listed(list(name order by name) filter (where held >= 5 and unscored > cases / 2 and unscored < cases)) as mostly_unscored
from groups
group by comparison
