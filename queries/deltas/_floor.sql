/*
help = "For each baseline, how many cases move against its rerun, and the threshold that sets for graded scores."
materialize = true

[params]
threshold = { type = "float", required = false, min = 0, help = "A graded case has moved when its delta reaches this. Changes counts only." }
step = { type = "float", required = false, min = 1e-9, help = "The scale's step, for deriving the threshold. Default: the smallest gap between scores." }
*/
{% from 'statistics.jinja' import has_moved %}
with
{% if hints('_tally_hints').all_binary %}
floors as (
    select
        comparison, sum(cases) as cases, sum(rose + fell) as discordant,
        cast(null as double) as spread, cast(null as double) as step, cast(null as double) as threshold
    from {{ ref('_sound_tallies') }}
    where paired
    group by comparison
)
{% else %}
pairs as materialized (
    select comparison, baseline_score, candidate_score, delta, tolerance from {{ ref('_sound_pairs') }}
),

spreads as (
    select comparison, percentile_disc(0.9) within group (order by abs(delta)) as spread, max(tolerance) as widest_tie
    from pairs
    group by comparison
    having not bool_and(baseline_score in (0, 1) and candidate_score in (0, 1))
),

steps as (
    {% if step or threshold %}
    select comparison, {{ step }} as step from spreads
    {% else %}
    select comparison, min(gap) as step
    from (
        select comparison, score - lag(score) over (partition by comparison order by score) as gap
        from (select distinct comparison, unnest([baseline_score, candidate_score]) as score from pairs) as scores
    ) as gaps
    join spreads using (comparison)
    where gap > widest_tie
    group by comparison
    {% endif %}
),

thresholds as (
    -- The first multiple of the step that does not tie with the spread.
    select comparison, spread, step, coalesce({{ threshold }}, (floor((spread + 2 * widest_tie) / step) + 1) * step) as threshold
    from spreads
    left join steps using (comparison)
),

floors as (
    select
        comparison, count(*) as cases,
        count(*) filter (where {{ has_moved('delta', 'threshold', 'tolerance') }}) as discordant,
        spread, step, threshold
    from pairs
    left join thresholds using (comparison)
    group by comparison, spread, step, threshold
)
{% endif %}

select
    baseline, candidate as null_arm, dataset, metric,
    cast(cases as bigint) as cases, cast(discordant as bigint) as discordant, spread, step, threshold
from floors
join {{ ref('_comparisons') }} as comparisons using (comparison)
