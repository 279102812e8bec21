/*
help = "The slices and tasks that the baseline has scores for and the candidate has none, and the slices that it mostly left unscored."
materialize = true
*/
with groups as (
    select
        comparison, coalesce('the slice ' || quoted(slice), if(count(slice) over (partition by comparison) = 0, 'any case', 'any case without a slice')) as name, sum(baseline_cases) as held,
        coalesce(sum(cases) filter (where problem = 'missing from candidate'), 0) as absent,
        coalesce(sum(cases) filter (where problem = 'missing from candidate' or candidate_cases = 0), 0) as unscored,
        -- A slice that the baseline could not score either says nothing against the candidate.
        held + coalesce(sum(cases - baseline_cases) filter (where problem = 'missing from baseline' or baseline = candidate), 0) as expected,
        sum(cases) as cases
    from {{ ref('tallies', by=none) }}
    join (select comparison, baseline, candidate from {{ ref('_comparisons') }}) using (comparison)
    group by comparison, slice

    union all

    select comparison, 'the task ' || quoted(task), held, 0, held, held, held from {{ ref('_tasks') }} where kept = 0
)

select
    comparison,
    listed(list(name order by name) filter (where is_lost)) as lost,
    listed(list(name order by name) filter (where expected >= 5 and unscored > cases / 2 and not is_lost)) as mostly_unscored
-- A lone case that ended in an error is no crashed task.
from (select *, held > 0 and (absent = cases or (unscored = cases and held > 1)) as is_lost from groups)
group by comparison
