/*
help = "Whether each dataset and metric is significantly worse, overall and on some slice, once their number is allowed for."
*/
{% set adjusted = 'holm' if adjust == 'holm' else 'benjamini_hochberg' %}
with tests as (
    select * replace (case
        when rule = 'no_slice_regression' then if(named_slices > 0, coalesce(slice_p_value, 1), null)
        when finding is distinct from 'worse' and hides_loss then hidden_loss.p_value
        -- A quantile has an interval and no test.
        else coalesce(p_value, if(finding is null, null, implied_p_value(delta, ci_low, ci_high, confidence)), 1)
    end as p_value)
    from {{ ref('_applied_rules') }}
    where rule in ('no_regression', 'no_slice_regression') and problem is null
),

levels as (
    select *, count(p_value) over (partition by rule) as family_size from {{ adjusted }}(tests, family := rule)
)

select
    dataset, metric, rule, p_adjusted,
    coalesce(significant(p_adjusted, confidence) and (rule = 'no_slice_regression' or finding = 'worse' or hides_loss), false) as is_worse,
    case when greatest(gain_sign * ci_low, gain_sign * ci_high) < 0 and finding is null
        then significant(family_size * implied_p_value(delta, ci_low, ci_high, confidence), confidence) end as interval_shows_loss,
    -- The drop that the strictest of these tests would catch with that power. Cases that break add to the spread of a pass rate.
    normal_critical((1 - confidence) / 2 / greatest(family_size, 1)) + normal_critical(1 - power) as z,
    least(score_range, case
        when is_binary and clusters is null and aggregate = 'mean' then z * (z + sqrt(z ^ 2 + 4 * differing)) / 2 / cases
        else nullif(greatest(z * se, z * (ci_high - ci_low) / 2 / normal_critical((1 - confidence) / 2)), 0)
    end) as detectable_drop
from levels
