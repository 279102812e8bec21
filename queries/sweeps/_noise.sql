/*
help = """
For each grid, the spread of its arms' scores, and what noise adds to one score once the difficulty that all arms share
is removed: the root of the arm-by-case residual mean square over the number of cases."""
materialize = true
*/
{% from 'statistics.jinja' import tolerance %}
with sums as (
    select
        grid, count(*) as arms, coalesce(max(cases), 0) as cases, max(tallies.largest) as largest,
        var_samp(coalesce(score_sum / cases, 0) order by measure_key) as observed_variance,
        fsum(squares) as squares
    from {{ ref('_grids') }}
    left join {{ ref('_grid_tallies') }} as tallies using (grid, measure_key)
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
    case when cases > 0 then if(observed <= {{ tolerance('largest') }}, 0, observed) end as observed_sd,
    case when arms > 1 and cases > 1 then if(
        noise <= {{ tolerance('largest / cases') }} or residual_squares <= {{ tolerance('squares') }}, 0, noise
    ) end as noise_sd
from spreads
