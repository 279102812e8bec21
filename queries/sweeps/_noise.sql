/*
help = """
For each grid, the spread of its arms' scores, and what noise adds to one score once the difficulty that all arms share
is removed: the root of the arm-by-case residual mean square over the number of cases."""
materialize = true
*/
with grids as materialized (
    select series_key, grid, arms from {{ ref('_entrants') }} where grid is not null
),

-- For each arm, its total score and the squares left once each case's mean is taken out.
tallies as materialized (
    select
        grids.grid, series_key, arms, max(cases) as cases,
        fsum(if(cases is null, null, case_score)) as score_sum,
        max(if(cases is null, null, abs(case_score))) as largest,
        -- With --missing zero an absent score has no row, so the arms that have one share its square.
        fsum(pow(case_score - case_mean, 2) + (arms - scored) * case_mean * case_mean / scored) as squares
    from {{ ref('_case_scores', using={'_requested': '_entrants'}, by=none, cluster=none) }} as scores
    join grids using (series_key)
    -- `left` keeps the planner from pairing every arm with every case first, which takes gigabytes.
    left join {{ ref('_grid_cases') }} as means on means.grid = grids.grid and means.case_key = scores.case_key
    where case_score is not null
    group by grids.grid, series_key, arms
),

sums as (
    select
        grid, count(*) as arms, coalesce(max(cases), 0) as cases, max(largest) as largest,
        var_samp(coalesce(score_sum / cases, 0) order by series_key) as observed_variance,
        fsum(squares) as squares
    from grids
    left join tallies using (grid, series_key)
    group by grid
),

spreads as (
    select
        *,
        sqrt(observed_variance) as observed,
        squares - cases * (arms - 1) * observed_variance as residual_squares,
        sqrt(greatest(residual_squares, 0) / (arms - 1) / (cases - 1) / cases) as noise
    from sums
)

select
    grid, arms, cases,
    -- What is left after rounding is no spread.
    case when cases > 0 then if(observed <= tolerance(largest), 0, observed) end as observed_sd,
    case when arms > 1 and cases > 1 then if(
        noise <= tolerance(largest / cases) or residual_squares <= tolerance(squares), 0, noise
    ) end as noise_sd
from spreads
