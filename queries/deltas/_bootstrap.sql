/*
help = """
The paired percentile bootstrap interval of each comparison, in the limit of infinitely many resamples. None is drawn:
the resampled mean's distribution is worked out from its characteristic function."""
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
-- Differences are put in bins 1/32 of the standard error of their sum wide. So at most about 25 bins are occupied,
-- however many cases there are.
with widths as materialized (
    select
        comparison, cases, se, lowest, highest, delta as centre, se * cases / 32 as width,
        greatest(highest - centre, centre - lowest) < width / 2 as in_one_bin
    from (select comparison, cases, se, delta from pooled({{ ref('tallies') }}) where se > 0)
    join (
        select comparison, min(delta_min) as lowest, max(delta_max) as highest from {{ ref('tallies') }} group by comparison
    ) using (comparison)
),

scanned as materialized (
    select
        comparison, count(*) as cases, fsum(position) as position_sum, fsum(position * position) as position_squares,
        min(nullif(abs(delta), 0e0)) as smallest_move
    from (
        select comparison, delta, (delta - centre) / width as position
        from {{ ref('_case_pairs') }} as pairs
        join (select comparison, centre, width from widths where not in_one_bin) as spread_out using (comparison)
        where delta is not null
    ) as placed
    group by comparison, floor(position + 5e-1)
),

-- With very many cases, all fall in the middle bin, whose moments the tallies hold already.
binned as materialized (
    select * from scanned
    union all
    select comparison, cases, 0e0, pow(se / width, 2) * cases * (cases - 1), null from widths where in_one_bin
),

-- From here to `limits`, the unit is one standard deviation of the resampled sum.
totals as (
    select
        comparison, sum(cases)::double as draws, sqrt(fsum(position_squares)) as unit,
        -- Within one bin, steps are too small to matter.
        if(count(*) > 1, min(smallest_move), null) as smallest_move
    from binned
    group by comparison
),

bins as (
    select
        comparison,
        cases / draws as share,
        position_sum / cases / unit as mean,
        greatest(position_squares / cases / unit / unit - mean * mean, 0) as variance
    from binned
    join totals using (comparison)
),

settings as (
    -- `blur` smooths the distribution's steps, and moves a limit by at most 0.04. Both limits lie within `reach` of 0.
    select alpha, z, 0.04 / greatest(z, 2) as blur, 2 + 1.5 * z as reach, pi() / reach as spacing
    from (select 1 - {{ confidence }} as alpha, normal_critical((1 - {{ confidence }}) / 2) as z)
),

frequencies as (
    -- The spread inside bins smooths too, so smooth differences need few frequencies.
    select
        comparison, draws, blur,
        unnest(range(ceil((z + 2.5) / sqrt(blur * blur + draws * inside) / spacing)::int)) + 5e-1 as k,
        k * spacing as frequency
    from (select comparison, fsum(share * variance) as inside from bins group by comparison)
    join totals using (comparison)
    cross join settings
),

one_draw as (
    -- The characteristic function of one draw, taking each bin as normal.
    select
        comparison, draws, blur, k, frequency,
        fsum(height * cos(frequency * mean)) as real_part,
        fsum(height * sin(frequency * mean)) as imaginary_part
    from (select *, share * exp(-frequency * frequency * variance / 2) as height from frequencies join bins using (comparison))
    group by all
),

series as (
    -- That of the sum is its nth power. These are the terms of Gil-Pelaez's integral, by the midpoint rule.
    select comparison, list({frequency: frequency, weight: weight, phase: phase} order by k) as terms
    from (
        select
            comparison, k, frequency,
            pow(real_part * real_part + imaginary_part * imaginary_part, draws / 2)
                * exp(-pow(frequency * blur, 2) / 2) / (pi() * k) as weight,
            draws * atan2(imaginary_part, real_part) as phase
        from one_draw
    )
    where weight > 1e-11
    group by comparison
),

quantiles as (
    -- Bisection on the distribution function, which is 1/2 plus the sum of the terms.
    select
        comparison, side, blur,
        list_reduce(
            range(16)::double[],
            lambda x, halving: x + reach / pow(2, halving) * sign(
                side * (1 - alpha) / 2
                - list_sum(list_transform(terms, lambda term: term.weight * sin(term.frequency * x - term.phase)))
            )
        ) as quantile
    from series
    cross join settings
    cross join (values (-1), (1)) as sides (side)
),

limits as (
    select
        comparison, side,
        width * unit / draws as deviation,
        least(greatest(centre + quantile * deviation, lowest), highest) as blurred,
        smallest_move / draws as step,
        case
            -- Where every move is one size, as with binary scores, the mean takes only multiples of the step.
            when greatest(-lowest, highest) - smallest_move <= tolerance(smallest_move) then round(blurred / step) * step + 0
            -- Zero is often a value of its own, and the blur must not make an interval exclude it.
            when abs(blurred) < step / 2 and abs(blurred) < 3 * blur * deviation then 0
            else blurred
        end as bound
    from quantiles
    join totals using (comparison)
    join widths using (comparison)
)

select comparison, {low: min(bound), high: max(bound)} as bootstrap_ci
from limits
group by comparison
