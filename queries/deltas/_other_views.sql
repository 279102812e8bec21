/*
help = "What a mean can hide, where that is significant: the slices weighed equally and, for latency, the median and the tail."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
{% if resolved.aggregate == 'mean' and not resolved.over_repeats %}
select dataset, metric, 'when its ' || slices || ' slices weigh the same' as view, macro.candidate_score - macro.baseline_score as change,
    better_or_worse(change, gain_sign) as finding, if(change * delta < 0, t_p_value(change / se, df), null) as p_value
from {{ ref('_macro') }} as macro
join (select comparison, dataset, metric, gain_sign, delta from pooled({{ ref('tallies', by=none) }})) using (comparison)
where case when change * delta < 0 and abs(change) > tolerance(abs(delta)) then significant(p_value, {{ confidence }}) end
{% if by.regroups %}
    -- Groups that share cases are not independent.
    and comparison not in (select comparison from {{ ref('tallies') }} where not is_first)
{% endif %}
{% if resolved.is_latency and not cluster %}

union all

select dataset, metric, 'at ' || aggregate, delta, finding, implied_p_value(delta, ci_low, ci_high, {{ confidence }})
from {{ ref('quantiles') }}
where finding is not null and contains(lower(metric), 'latency')
{% endif %}
{% else %}
select '' as dataset, '' as metric, '' as view, 0e0 as change, '' as finding, 1e0 as p_value where false
{% endif %}
