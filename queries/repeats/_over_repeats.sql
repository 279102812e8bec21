/*
help = """
For --cluster repeat: Welch's standard error and degrees of freedom over each arm's whole repeats, on the paired cases.
There is a row for each label, and one that `is_overall`. `se` is null if an arm has one repeat or none differ."""
materialize = true
*/
-- A repeat's `pull` is what it adds to its arm's total. Where every case has every repeat, that makes Welch's usual formula.
with pulls as materialized (
    select comparison, label, is_candidate, repeat,
        fsum(deviation / if(is_candidate, candidate_repeats, baseline_repeats)) as pull,
        max(greatest(abs(baseline_score), abs(candidate_score), abs(deviation))) as largest
    from {{ ref('_paired_repeats') }}
    group by comparison, label, is_candidate, repeat
),

repeats as (
    select comparison, label::varchar as slice, grouping(label) = 1 as is_overall, is_candidate,
        fsum(pull) as pull, max(largest) as largest
    from pulls
    group by grouping sets ((comparison, is_candidate, repeat, label), (comparison, is_candidate, repeat))
),

sizes as (
    select comparison, label::varchar as slice, grouping(label) = 1 as is_overall, sum(cases) as cases
    from {{ ref('tallies', cluster=none) }}
    where paired
    group by grouping sets ((comparison, label), (comparison))
),

arms as (
    select repeats.comparison, repeats.slice, repeats.is_overall, count(*) as repeats, max(largest) as largest,
        fsum(pow(pull / cases, 2)) * count(*) / nullif(count(*) - 1, 0) as variance
    from repeats
    join sizes on (sizes.comparison, sizes.slice, sizes.is_overall) is not distinct from (repeats.comparison, repeats.slice, repeats.is_overall)
    group by repeats.comparison, repeats.slice, repeats.is_overall, is_candidate
)

select
    comparison, slice, is_overall, sum(repeats)::bigint as draws, if(count(*) = 2, min(repeats), 0) as fewest_repeats,
    if(fewest_repeats > 1 and sqrt(fsum(variance)) > tolerance(max(largest)), sqrt(fsum(variance)), null) as se,
    pow(se, 4) / fsum(variance * variance / (repeats - 1)) as df
from arms
group by comparison, slice, is_overall
order by comparison, is_overall desc, slice
