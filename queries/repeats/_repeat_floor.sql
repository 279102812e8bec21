/*
help = """
The floor that repeats give: how many cases would move between two single runs, and the chance of deltas as large as
these if both arms were the same system. There is no row where repeats cannot tell. Read it only
if `resolved.averages_repeats`, or if the baseline is several runs, which then stand for repeats."""
materialize = true

[params]
threshold = { type = "float", delta = true, required = false, min = 0, help = "A graded case has moved when its delta reaches this. Changes counts only." }
*/
with flips as (
    select comparison, series_key, case_key,
        fsum(if(movement(gap, 1, if(rows_are_binary, null, {{ threshold }}), tie) = 'tied', 0e0, chance)) as chance
    from {{ ref('_repeat_gaps', using={'_scored_repeats': '_runs_as_repeats'}, by=none) if resolved.pools_runs else ref('_repeat_gaps', by=none, cluster=none) }} as gaps
    join (select comparison, rows_are_binary, unnest([baseline_key, candidate_key]) as series_key from {{ ref('_comparisons') }}) as arms
        using (series_key)
    group by comparison, series_key, case_key
),

floors as materialized (
    select pairs.comparison, fsum(coalesce(baseline.chance, candidate.chance)) as floor
    from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
    join (select comparison, baseline_key, candidate_key from {{ ref('_comparisons') }}) as comparisons using (comparison)
    {% for arm in ['baseline', 'candidate'] %}
    left join flips as {{ arm }} on {{ arm }}.comparison = pairs.comparison
        and {{ arm }}.series_key = {{ arm }}_key and {{ arm }}.case_key = pairs.case_key
    {% endfor %}
    where delta is not null
    group by pairs.comparison
)

select
    comparison, dataset, metric, floor, observed, expected, variance,
    -- A chi-squared with the same two moments. With no variance, every shuffle gives what was observed.
    if(variance > tolerance(expected * expected / tested_cases),
        chi_squared_p_value(2 * expected * observed / variance, 2 * expected * expected / variance), 1) as floor_p_value
from {{ ref('_repeat_moments', using={'_paired_repeats': '_paired_runs'}) if resolved.pools_runs else ref('_repeat_moments') }}
join floors using (comparison)
join {{ ref('_comparisons') }} using (comparison)
{% if not resolved.pools_runs %}
-- Repeats that differ as wholes cannot be shuffled case by case.
anti join {{ ref('_repeat_spread') }} using (comparison)
{% endif %}
-- A few retried cases say nothing about the rest.
where tested_cases >= {{ 0.5 if resolved.pools_runs else 0.9 }} * cases and floor is not null and isfinite(variance)
order by comparison
