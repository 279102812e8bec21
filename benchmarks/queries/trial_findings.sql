/*
help = "The significant pairs of each trial's leaderboard."
*/
with pairs as (
    select arm, rival, p_value
    from {{ ref('leaderboard_pairs', using={'_board_differences': 'trial_differences', '_board_scores': 'trial_differences'}) }}
)

select split_part(arm, '/', 1)::int as trial, split_part(arm, '/', 2)::int as ahead, split_part(rival, '/', 2)::int as behind
from holm(pairs, split_part(arm, '/', 1))
where significant(p_adjusted, 0.95)
