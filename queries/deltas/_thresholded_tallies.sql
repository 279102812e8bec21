/*
help = "The tallies, with `improved` and `worsened` counting only the cases that moved by at least the threshold."
materialize = true
*/
with thresholds as materialized (
    select comparison, gain_sign, threshold from {{ ref('_thresholds', using={'_reruns': '_graded_reruns'}) }}
),

movers as materialized (
    select
        comparison, slice, {{ 'label' if by else 'slice as label' }}, {{ 'cluster, ' if cluster else '' }}problem, threshold,{{ ' is_first,' if by.regroups else '' }}
        count(*) filter (where movement(delta, gain_sign, threshold, tie) = 'improved') as improved,
        count(*) filter (where movement(delta, gain_sign, threshold, tie) = 'worsened') as worsened
    from {{ ref('_case_pairs') }} as pairs
    join (select * from thresholds where threshold is not null and gain_sign is not null) as graded using (comparison)
    where delta is not null
    group by all
)

select
    tallies.* replace (coalesce(movers.improved, tallies.improved) as improved,
        coalesce(movers.worsened, tallies.worsened) as worsened),
    threshold,
    tallies.comparison in (select comparison from thresholds) as has_rerun
from {{ ref('tallies') }} as tallies
left join movers on tallies.paired
    {% for key in ['comparison', 'slice', 'label', 'problem'] + (['cluster'] if cluster else []) + (['is_first'] if by.regroups else []) %}
    and movers.{{ key }} is not distinct from tallies.{{ key }}
    {% endfor %}
