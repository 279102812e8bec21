/*
help = """
Arms by datasets, best first. `score` weighs the datasets equally, and each arm's true rank lies from `best_rank` to
`worst_rank`, for all arms at once. The last columns are the datasets' scores."""
*/
with scores as (
    select
        arm, favg(score) as score, sum(cases)::bigint as cases, sum(dropped)::bigint as dropped, sum(zeroed)::bigint as zeroed,
        min(gain_sign) as gain_sign, min(slice) as slice, if(min(scale) = max(scale), min(scale), 'own') as scale,
        list({dataset: dataset, metric: metric, score: score, cases: cases, dropped: dropped, direction_from: direction_from,
            aggregate: aggregate, formula: formula, weigh: weigh, reduce: reduce, cluster: cluster} order by dataset) as datasets
    from {{ ref('_board_scores') }}
    group by arm
),

-- An arm is behind all that are significantly better, and ahead of all that are significantly worse.
bounds as (
    select
        scores.arm, min(confidence) as confidence,
        1 + count(*) filter (where pairs.rival = scores.arm and delta <> 0) as rank,
        1 + count(finding) filter (where pairs.rival = scores.arm) as best_rank,
        1 + count(*) - count(finding) filter (where pairs.arm = scores.arm) as worst_rank
    from scores
    join (select *, unnest([arm, rival]) as member from {{ ref('leaderboard_pairs') }}) as pairs on member = scores.arm
    group by scores.arm
),

board as (
    select
        rank, arm, score, best_rank, worst_rank, cost_per_1k, latency_ms, cases, dropped, zeroed,
        if(gain_sign > 0, 'higher', 'lower') as direction, scale, confidence, slice, datasets
    from scores
    join bounds using (arm)
    join {{ ref('_board_usage') }} using (arm)
),

by_dataset as (
    pivot (select arm as _arm, dataset, score from {{ ref('_board_scores') }}) on dataset using min(score)
)

-- The subquery gives a dataset that is named like another column a suffix.
select * from (select board.*, by_dataset.* exclude (_arm) from board join by_dataset on by_dataset._arm = board.arm)
order by rank, arm
