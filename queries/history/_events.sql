/*
help = "Each shift, and each other run since which 5 or more cases have broken or been fixed."
materialize = true
*/
with together as (
    select series, run, way, count(*) as cases
    from {{ ref('_streaks') }} as streaks
    where status not in ('flaky', 'too recent')
        and not exists (from {{ ref('_shifts') }} where series = streaks.series and sign(delta) = way and run between earliest_cause and latest_cause)
    group by series, run, way
    having count(*) >= 5
    qualify (cases, -run) = max((cases, -run)) over (partition by series, way order by run range between 2 preceding and 2 following)
)

select (row_number() over (order by series, run, way))::integer as event, *
from (
    select series, run, sign(delta)::integer as way, width, delta, se, p_adjusted from {{ ref('_shifts') }}
    union all by name
    select series, run, way, 4 as width from together
)
