/*
help = "Each comparison's delta, interval and p-value, without the counts of movers that would need a noise floor."
materialize = true
*/
select
    baseline, candidate, baseline_key, cases, baseline_score, candidate_score, delta, ci_low, ci_high, method, p_value, alpha,
    shift * gain_sign as gain
from {{ ref('_tests', by=none) }}
join {{ ref('_comparisons') }} using (comparison)
