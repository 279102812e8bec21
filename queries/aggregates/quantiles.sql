/*
help = "The change in the median and in p95, which a mean can hide. Latency is judged on these too."
materialize = true
accepts = "delta"
*/
select
    'p' || format('{:g}', percentile) as aggregate, cases, baseline_score, candidate_score, candidate_score - baseline_score as delta,
    if(reason is null, ci.low, null) as ci_low, if(reason is null, ci.high, null) as ci_high,
    if(ci_low > 0 or ci_high < 0, better_or_worse(delta, gain_sign), null) as finding, reason, dataset, metric
from (
    select *, too_few(cases, ci) as reason
    {% if resolved.pools_runs %}
    from (
        select own.* replace (_wider(ci, t_interval(candidate_score - baseline_score, run_se, (select t_critical(1 - {{ confidence }}, runs - 1)))) as ci)
        from {{ ref('_quantiles', by=none, percents=['50', '95']) }} as own
        left join {{ ref('_run_noise', by=none, percents=['50', '95']) }} using (comparison, percentile)
    )
    {% else %}
    from {{ ref('_quantiles', by=none, percents=['50', '95']) }}
    {% endif %}
)
join (select distinct comparison, dataset, metric, gain_sign from {{ ref('tallies', by=none) }}) using (comparison)
order by comparison, percentile
