/*
help = "How far the runs of a baseline such as NAME@last7 lie apart, as the standard error of one more run against their mean. It takes 5 runs."
materialize = true

[params]
percents = { type = "list", required = false, help = "Judge these quantiles, from 1 to 99, in place of the metric's aggregate." }
*/
{% set is_macro = resolved.aggregate == 'macro' and not (by or percents) %}
{% set is_quantile = percents or resolved.aggregate == 'quantile' %}
with strata as (
    select
        comparison, {{ 'label' if by else 'null::varchar' }} as slice, age, {{ 'percentile' if is_quantile else '0e0' }} as percentile,
        -- A run's level is measured against the same cases' means, so a case that it lacks does not move it.
        {% if is_quantile %}
        list_sort(list(case_score))[ceil(count(*) * percentile / 100 - 1e-9)::bigint]
        {% elif resolved.formula %}
        finite({{ resolved.formula.over('fsum(term_{0})') }} - {{ resolved.formula.over('fsum(baseline_term_{0})') }})
        {% else %}
        favg(case_score - baseline_score)
        {% endif %}
        as level, max(tie) as tie
    from {{ ref('_case_pairs', by=resolved.weigh_by or 'slice', cluster=none) if is_macro else ref('_case_pairs', cluster=none) }} as pairs
    join (select * exclude (slice, case_id) from {{ ref('_past_scores', by=none, cluster=none) }}) as past using (comparison, case_key)
    {% if is_quantile %}
    cross join (select unnest({{ percents or '[%s]' % resolved.aggregate_name[1:] }}::double[]) as percentile)
    {% endif %}
    where delta is not null and case_score is not null
    group by 1, 2, 3, 4{{ ', label' if is_macro else '' }}
),

levels as (
    select comparison, slice, percentile, age, favg(level) as level, max(tie) as tie from strata group by all
)

select comparison, slice, percentile, count(level) as runs, stddev_samp(level order by age) * sqrt(1 + 1 / runs) as run_se,
    -- What an odd run or a shift does not move: the median of all the runs and of the last three, and the spread about the first.
    median(level) as usual_level, median(level) filter (where age <= 3) as recent_level, 1.4826 * mad(level) as usual_spread
from levels
group by comparison, slice, percentile
having runs >= 5 and run_se > max(tie)
