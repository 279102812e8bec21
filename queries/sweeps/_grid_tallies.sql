/*
help = "For each arm of a grid, its total score and the squares left once each case's mean is taken out."
materialize = true
*/
select
    scores.grid, measure_key, arms, cases,
    fsum(score) as score_sum,
    max(abs(score)) as largest,
    -- With --missing zero an absent score has no row, so the arms that have one share its square.
    fsum(pow(score - case_mean, 2) + (arms - scored) * case_mean * case_mean / scored) as squares
from {{ ref('_grid_scores') }} as scores
join {{ ref('_grid_cases') }} as means on means.grid = scores.grid and means.case_key = scores.case_key
group by scores.grid, measure_key, arms, cases
