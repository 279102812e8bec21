/*
help = "For --cluster repeat: Welch's standard error and degrees of freedom, with each arm's whole repeats as the draws."
materialize = true
*/
-- A repeat's `pull` is what it adds to its arm's total. Where every case has every repeat, that makes Welch's usual formula.
with repeats as materialized (
    select comparison, label, is_candidate,
        fsum(deviation / if(is_candidate, candidate_repeats, baseline_repeats)) as pull,
        max(greatest(abs(baseline_score), abs(candidate_score), abs(deviation))) as largest
    from {{ ref('_paired_repeats') }}
    group by comparison, label, is_candidate, repeat
),

arms as (
    select comparison, label, count(*) as repeats, max(largest) as largest,
        fsum(pull * pull) * count(*) / nullif(count(*) - 1, 0) as variance
    from repeats
    group by comparison, label, is_candidate
),

totals as (
    select comparison, label, sum(repeats)::bigint as clusters, count(variance) = 2 as has_two_each, max(largest) as largest,
        sqrt(fsum(variance)) as total_se, satterthwaite(variance, repeats - 1) as df
    from arms
    group by comparison, label
)

select
    pairs.comparison, slice, baseline_score, candidate_score, total_se / cases as se, df, rose + fell as differing, totals.clusters,
    case
        when not has_two_each then 'An arm has fewer than two repeats of these cases, so there is no interval.'
        when total_se / cases <= tolerance(largest) then 'Every repeat of an arm has the same mean, so there is nothing to make an interval from.'
    end as reason
from pooled({{ ref('tallies') }}{{ ', label' if by else '' }}) as pairs
join totals on totals.comparison = pairs.comparison and totals.label is not distinct from slice
