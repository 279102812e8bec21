/*
help = "Comparisons in which one arm, or one slice, looks like fractions and another like percentages."
*/
with undeclared as (
    select comparison, baseline, candidate
    from {{ ref('_comparisons') }}
    where not is_expense(metric) and not (
        (baseline, dataset, metric) in (select (arm, dataset, metric) from {{ ref('_pooled_contracts') if resolved.pools_runs else 'contracts' }} where field = 'unit')
        and (candidate, dataset, metric) in (select (arm, dataset, metric) from contracts where field = 'unit')
    )
),

sides as (
    {% for side in ['baseline', 'candidate'] %}
    select
        comparison,
        if(grouping(slice) = 1, 'arms', '{{ side }} slices') as among,
        if(grouping(slice) = 1, '', 'the slice ' || quoted(slice_name(slice)) || ' of ') || quoted({{ side }}) as name,
        max({{ side }}_max) as highest,
        sum({{ side }}_sum) / sum(cases) as mean
    from {{ ref('tallies') }}
    join undeclared using (comparison)
    where paired
    group by comparison, {{ side }}, rollup (slice)
    having min({{ side }}_min) >= 0
    {{ '' if loop.last else 'union all' }}
    {% endfor %}
)

from mixed_scales(sides)
