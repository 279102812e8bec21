/*
help = """
For each grid, the spread of its arms' scores, and what noise adds to one score once the difficulty that all arms share
is removed: the root of the arm-by-case residual mean square over the number of cases."""
materialize = true
*/
-- For each arm, its total score and the squares left once each case's mean is taken out.
with tallies as materialized (
    select
        scores.grid, series_key, arms, cases,
        fsum(score) as score_sum,
        max(abs(score)) as largest,
        -- With --missing zero an absent score has no row, so the arms that have one share its square.
        fsum(pow(score - case_mean, 2) + (arms - scored) * case_mean * case_mean / scored) as squares
    from {{ ref('_grid_scores') }} as scores
    join {{ ref('_grid_cases') }} as means on means.grid = scores.grid and means.case_key = scores.case_key
    group by scores.grid, series_key, arms, cases
),

sums as (
    select
        grid, count(*) as arms, coalesce(max(cases), 0) as cases, max(largest) as largest,
        var_samp(coalesce(score_sum / cases, 0) order by series_key) as observed_variance,
        fsum(squares) as squares
    from {{ ref('_grids') }}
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
