/*
help = """
The comparisons with an arm whose whole repeats differ by more than their cases explain, as separately trained models
do. It is the F test of repeats in a case-by-repeat layout, at 1% for both arms together."""
materialize = true

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with deviations as (
    select series_key, repeat, score,
        score - avg(score) over (partition by series_key, case_key) as deviation,
        1 - 1 / count(*) over (partition by series_key, case_key) as freedom
    from {{ ref('_scored_repeats') }}
    where score is not null{{ ' and slice = %s' % slice if slice else '' }}
),

repeats as materialized (
    select series_key, fsum(deviation) as total, fsum(deviation * deviation) as squares, fsum(freedom) as freedom,
        max(abs(deviation)) as widest, max(abs(score)) as largest
    from deviations
    where freedom > 0
    group by series_key, repeat
),

arms as (
    select
        series_key, count(*) - 1 as repeat_df, fsum(freedom) - repeat_df as residual_df,
        fsum(total * total / freedom) * repeat_df / count(*) as between_squares,
        greatest(fsum(squares) - between_squares, tolerance(fsum(squares))) as residual_squares
    from repeats
    group by series_key
    having max(widest) > tolerance(max(largest))
),

tested as (
    select series_key, f_p_value(between_squares / repeat_df / (residual_squares / residual_df), repeat_df, residual_df) as p_value
    from arms
    -- On a handful of cases, all moving together is no surprise.
    where repeat_df > 0 and residual_df >= 9 * repeat_df - 1e-6
)

select comparison, min(p_value) as spread_p_value
from {{ ref('_comparisons') }}
join tested on series_key in (baseline_key, candidate_key)
group by comparison
having 2 * spread_p_value < 0.01
