/*
help = "Losses against a baseline such as NAME@last7 that its test cannot show, since an odd run or a shift among those runs widens the interval."
*/
{% if resolved.pools_runs %}
with of_cases as (
    {% if resolved.aggregate == 'mean' %}
    select comparison, se from {{ 'clustered' if cluster else 'pooled' }}({{ ref('tallies', by=none) }})
    {% else %}
    -- A quantile has only an interval, which is about four standard errors wide.
    select comparison, coalesce(se, (ci.high - ci.low) / 4) as se from {{ ref('_aggregated', by=none) }}
    {% endif %}
),

losses as (
    select
        comparison, run_se, greatest(usual_spread, of_cases.se) as noise,
        greatest(gain_sign * usual_level, gain_sign * recent_level)
            - gain_sign * {{ 'candidate_score' if resolved.aggregate == 'quantile' else 'delta' }} as usual_loss
    from {{ ref('_overview_rows') }}
    join {{ ref('_run_noise', by=none, percents=none) }} using (comparison)
    join of_cases using (comparison)
)

select comparison, usual_loss from losses where usual_loss > 5 * noise and run_se > 2 * noise
{% else %}
select 0 as comparison, 0e0 as usual_loss where false
{% endif %}
