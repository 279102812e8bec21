/*
help = "Whether each dataset and metric is significantly worse, overall and on some slice, once their number is allowed for."
materialize = true
*/
with implied as (
    select
        *, greatest(gain_sign * ci_low, gain_sign * ci_high) < 0 and finding is null as is_disputed,
        if(is_disputed or p_value is null, implied_p_value(delta, ci_low, ci_high, confidence), null) as interval_p_value
    from {{ ref('_applied_rules') }}
    where rule in ('no_regression', 'no_slice_regression') and problem is null
),

tests as (
    select
        dataset, metric, rule, confidence, power, interval_p_value, is_binary and clusters is null and aggregate = 'mean' as is_pass_rate,
        cases, differing, se, (ci_high - ci_low) / 2 as margin, score_range,
        rule = 'no_slice_regression' or finding = 'worse' or hides_loss as is_loss, is_disputed,
        case
            when rule = 'no_slice_regression' then if(named_slices > 0, coalesce(slice_p_value, 1), null)
            when finding is distinct from 'worse' and hides_loss then hidden_loss.p_value
            -- A quantile has an interval and no test.
            else coalesce(p_value, if(finding is null, null, interval_p_value), 1)
        end as p_value
    from implied
),

-- Normal quantiles for the interval, for the strictest of these tests, and for the power.
levels as (
    select *, (select [normal_critical(_tail) for _tail in [(1 - confidence) / 2, (1 - confidence) / 2 / greatest(family_size, 1), 1 - power]]) as quantiles
    from (
        select *, count(p_value) over (partition by rule) as family_size
        from {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}(tests, family := rule)
    )
)

select
    dataset, metric, rule, p_adjusted,
    coalesce(is_loss and significant(p_adjusted, confidence), false) as is_worse,
    is_disputed and significant(family_size * interval_p_value, confidence) as interval_shows_loss,
    quantiles[2] + quantiles[3] as z,
    -- Cases that break add to the spread of a pass rate.
    if(is_pass_rate, z * (z + sqrt(z ^ 2 + 4 * differing)) / 2 / cases, nullif(z * greatest(se, margin / quantiles[1]), 0)) as likely_drop,
    if(likely_drop > score_range, score_range, likely_drop) as detectable_drop
from levels
