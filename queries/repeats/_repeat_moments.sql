/*
help = """
What the repeats of each comparison's cases say about luck. `within` is the variance of a case's repeats, added over both
arms, and `luck` is what that adds to the variance of a case's delta. `observed` is the sum of squared deltas, and
`expected` and `variance` are its moments when each case's repeats are dealt to the arms at random."""
materialize = true
*/
{% set arms = {'baseline': 'not is_candidate', 'candidate': 'is_candidate'} %}
with centred as (
    select *, deviation
        + delta * if(is_candidate, baseline_repeats, -candidate_repeats) / (baseline_repeats + candidate_repeats) as pooled_deviation
    from {{ ref('_paired_repeats', by=none) }}
),

cases as (
    select
        comparison, delta, baseline_repeats, candidate_repeats,
        least(baseline_repeats, candidate_repeats) > 0 and baseline_repeats + candidate_repeats >= 3 as is_tested,
        {% for arm, is_own in arms.items() %}
        fsum(if({{ is_own }}, deviation * deviation, null)) / nullif({{ arm }}_repeats - 1, 0) as {{ arm }}_variance,
        {% endfor %}
        fsum(pow(pooled_deviation, 2)) as squares, fsum(pow(pooled_deviation, 4)) as fourth_powers
    from centred
    group by comparison, case_key, delta, baseline_repeats, candidate_repeats
),

shuffled as (
    select *,
        if(is_tested, shuffled_square(baseline_repeats, candidate_repeats, squares), null) as square,
        if(is_tested, shuffled_fourth_power(baseline_repeats, candidate_repeats, squares, fourth_powers), null) as fourth_power
    from cases
),

sums as materialized (
    select
        comparison, count(*) as cases, count(square) as tested_cases,
        {% for arm in arms %}
        count({{ arm }}_variance) as {{ arm }}_repeated, favg({{ arm }}_variance) as {{ arm }}_within,
        fsum({{ arm }}_variance / {{ arm }}_repeats) as {{ arm }}_luck,
        count(*) filter (where {{ arm }}_repeats = 1) as {{ arm }}_lone,
        {% endfor %}
        fsum(if(is_tested, delta * delta, null)) as observed, fsum(square) as expected,
        fsum(fourth_power - square * square) as variance
    from shuffled
    group by comparison
)

select
    comparison, cases, tested_cases, baseline_repeated, candidate_repeated, observed, expected, variance,
    baseline_within + candidate_within as within,
    -- A case that was run once is taken to vary as much as the others do.
    (baseline_luck + baseline_lone * baseline_within + candidate_luck + candidate_lone * candidate_within) / cases as luck
from sums
