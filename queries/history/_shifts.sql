/*
help = "The moves that are significant once their number is allowed for, less those that only echo a clearer one nearby."
materialize = true
refusals = ["_untraced"]

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with nights as (
    -- The variance that all of a run's cases share. A high percentile of the steps gives it, so that a few real shifts do not.
    select series, if(runs < 10, 0, greatest(0, (quantile_cont(delta ^ 2, 0.8) / 1.6424 - median(variance)) / 2)) as shared_variance
    from {{ ref('_moves') }}
    join {{ ref('_history_series') }} using (series)
    where width = 1
    group by series, runs
),

moves as (
    select
        series, run, width, weight, delta, spread, count(*) over () as tests,
        sqrt(variance + coalesce(shared_variance, 0) * (1 / least(width, run - 1) + 1 / least(width, runs - run + 1))) as se
    from {{ ref('_moves') }}
    join {{ ref('_history_series') }} using (series)
    left join nights using (series)
),

found as materialized (
    select *, row_number() over (partition by series order by greatest(4, width), round(ln(delta ^ 2 * weight), 9) desc, width, run) as place
    from (
        select *, 2 * normal_cdf(-abs(delta) / se) * tests as p_adjusted
        from moves
        -- A p-value is costly, so only those that would be significant alone get one.
        where abs(delta) > greatest(tolerance(spread), se * (select normal_critical((1 - {{ confidence }}) / 2)))
    )
    where significant(p_adjusted, {{ confidence }})
)

select series, run, width, delta, se, p_adjusted
from found
where not exists (
    from found as clearer
    where clearer.series = found.series and clearer.place < found.place and sign(clearer.delta) = sign(found.delta)
        and abs(clearer.run - found.run) <= found.width
)
