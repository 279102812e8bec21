/*
help = "The cheapest arm, the baseline included, that the data do not exclude from being as good as the winner."
materialize = true

[params]
baseline = { help = "The arm to compare against." }
rule = { type = "choice", choices = ["paired", "overlap"], default = "paired", help = "What keeps an arm in: a paired test against the winner, Bonferroni-adjusted, or an interval that overlaps the winner's." }
allow_unpriced = { type = "bool", help = "Where an arm has no cost, give no row and a note, instead of refusing." }
*/
with gaps as (
    select
        candidate, delta, ci_low, ci_high, confidence,
        -- The test and the mean must point the same way.
        test = 't' or (rose - fell) * delta > 0 as test_agrees,
        least(1, p_value * count(*) over ()) as p_adjusted
    from {{ ref('delta', using={'_requested': '_ranking', '_graded_reruns': '_no_comparisons'}, candidate=none, threshold=none) }}
),

judged as (
    select
        rank, arm, cost_per_1k, score,
        coalesce(gaps.delta, 0) as gap_to_winner, gaps.ci_low, gaps.ci_high, gaps.p_adjusted,
        {% if rule == 'overlap' %}
        arm in (select arm from {{ ref('sweep') }} where overlaps_winner) as is_eligible,
        {% else %}
        score is not null
            and not coalesce(significant(gaps.p_adjusted, confidence) and test_agrees and gain_sign * gaps.delta < 0, false) as is_eligible,
        {% endif %}
        first(arm) over (order by rank) as winner,
        first(cost_per_1k) over (order by rank) as winner_cost_per_1k
    from {{ ref('_ranking') }}
    left join gaps on gaps.candidate = arm
)

select
    arm, cost_per_1k, gap_to_winner, ci_low, ci_high, p_adjusted, score, rank,
    winner, winner_cost_per_1k, count(*) over () as eligible, {{ rule }} as rule
from judged
where is_eligible and not exists (from {{ ref('_ranking') }} where cost_per_1k is null)
order by cost_per_1k, rank
limit 1
