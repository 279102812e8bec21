/*
help = "Every arm against the baseline, best first, with p-values adjusted for the number of arms."
materialize = true

[params]
baseline = { help = "The arm to compare against. Every delta is an arm minus the baseline." }
adjust = { type = "choice", choices = ["holm", "bh"], default = "holm", help = "How p-values are adjusted for their number: Holm's method, or Benjamini and Hochberg's." }
*/
with deltas as (
    select * exclude (cases, baseline_score, delta, dataset, metric, direction, slice)
    from {{ ref('delta', using={'_requested': '_entrants'}, candidate=none) }}
),

compared as (
    select
        *,
        -- The baseline's own delta is exactly 0.
        coalesce(ci_low, delta) as reaches_down_to,
        coalesce(ci_high, delta) as reaches_up_to
    from (select * exclude (baseline, candidate) from {{ ref('_ranking') }})
    left join {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}(deltas) on candidate = arm
)

select
    rank, arm, score, delta, ci_low, ci_high, p_value, p_adjusted, mde,
    if(is_baseline, 0, improved) as improved, if(is_baseline, 0, worsened) as worsened, coalesce(tied, cases) as tied,
    cost_per_1k,
    reaches_down_to <= first(reaches_up_to) over ranked and first(reaches_down_to) over ranked <= reaches_up_to as overlaps_winner,
    if(significant(p_adjusted, confidence), finding, null) as finding,
    cases, coalesce(dropped, 0) as dropped, coalesce(zeroed, 0) as zeroed,
    baseline_score, coalesce(relative_delta, if(score <> 0 and is_baseline, 0, null)) as relative_delta,
    method, threshold, is_baseline, dataset, metric, {{ slice }} as slice,
    if(gain_sign > 0, 'higher', 'lower') as direction,
    -- Points are used only if every arm's scores allow them.
    if(min(scale) over () = max(scale) over (), max(scale) over (), 'own') as scale,
    max(confidence) over () as confidence,
    reason, {{ adjust }} as adjust,
    {% for column in ['direction_from', 'aggregate', 'formula', 'weigh', 'reduce', 'cluster', 'defined_by'] %}
    max({{ column }}) over () as {{ column }},
    {% endfor %}
    bool_or(repeats_differ) over () as repeats_differ
from compared
window ranked as (order by rank)
order by rank
