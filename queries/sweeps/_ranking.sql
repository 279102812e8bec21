/*
help = """
The entrants, best first. They are ordered by paired delta: that is the order of their scores, except that with
--missing drop an arm cannot climb by failing on the hard cases. The baseline wins a tie. As a list of
comparisons, it sets every other arm against the winner, once all have a cost."""
materialize = true
guards = ["_unrankable"]
*/
with compared as (
    select candidate as arm, cases, baseline_score, candidate_score as score, delta, gain_sign
    from {{ ref('_paired_scores', using={'_requested': '_entrants'}) }}
),

scored as (
    select * from compared
    union all
    (
        select
            (select arm from {{ ref('_entrants') }} where is_reference),
            cases, baseline_score, baseline_score, 0, gain_sign
        from compared
        order by cases desc, arm
        limit 1
    )
),

gains as (
    -- An arm whose formula is undefined comes last.
    select *, round(gain_sign * delta / coalesce(nullif(tolerance(max(abs(score)) over ()), 0), 1)) as gain
    from scored
),

-- An arm that was given no cost by `ingest --into arms` has the one that its cases measured.
measured as materialized (
    select series_key, 1000 * fsum(cost) / nullif(count(cost), 0) as measured_cost
    from _results
    where series_key in (select series_key from {{ ref('_entrants') }} where cost_per_1k is null and list_contains(usage, 'cost'))
    group by series_key
)

select
    row_number() over best_first as rank,
    gains.* exclude (gain),
    series_key, dataset, metric, usage, is_baseline, is_member, latency_ms, config, run_id,
    coalesce(entrants.cost_per_1k, measured_cost) as cost_per_1k,
    first(arm) over best_first as baseline,
    if(arm <> first(arm) over best_first
        and bool_and(coalesce(entrants.cost_per_1k, measured_cost) is not null) over (), arm, null) as candidate,
    must_be_sound
from gains
join {{ ref('_entrants') }} as entrants using (arm)
left join measured using (series_key)
window best_first as (order by gain desc nulls last, is_baseline desc, entrants.cost_per_1k, arm)
