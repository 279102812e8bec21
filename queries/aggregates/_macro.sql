/*
help = "The mean of the slices' deltas, each weighing the same, with Satterthwaite's degrees of freedom."
materialize = true
*/
{% if resolved.is_paired %}
with slices as (
    select comparison, null::varchar as label, draws as cases, baseline_score, candidate_score, se, rose + fell as differing, clusters
    from {{ 'clustered' if cluster else 'pooled' }}({{ ref('tallies', by=resolved.weigh_by) if resolved.weigh else ref('tallies') }}, label)
    -- As the aggregate, a slice of one case is refused before this. As a check beside the mean, it is left out.
    where draws > 1
)
{% else %}
with sums as materialized (
    select
        comparison, label, count(*) as cases, fsum(delta) as total, fsum(delta * delta) as squares,
        max(delta) - min(delta) as spread, count(if(delta <> 0, 1, null)) as differing
    from {{ ref('_aggregated_cases', cluster=resolved.weigh or 'slice') }}
    group by comparison, label, cluster
),

slices as (
    select *, null::bigint as clusters, 0e0 as baseline_score, total / cases as candidate_score,
        if(spread = 0 and cases > 1, 0, standard_error(cases, total, squares, spread)) as se
    from sums
)
{% endif %}

select
    comparison, label as slice, favg(baseline_score) as baseline_score, favg(candidate_score) as candidate_score,
    sqrt(_sum_of_all(se ^ 2)) / count(*) as se,
    satterthwaite(se ^ 2, cases - 1) as df,
    count(*) as slices, sum(differing)::bigint as differing, sum(clusters)::bigint as clusters,
    -- This many cases of equal weight would be as precise.
    count(*) ^ 2 / fsum(1 / cases) as effective_cases,
    if(count(se) < count(*), 'A slice has one case, or scores too large or small, so there is no interval.', null) as reason
from slices
group by comparison, label
