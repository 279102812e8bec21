/*
help = "Whether the arms differ by more than noise and, if not, whether the surface is flat or the eval too small to tell."
materialize = true
guards = ["_untestable_surface"]

[params]
baseline = { required = false, help = "An arm to leave out of the grid." }
effect = { type = "float", delta = true, required = false, min = 1e-12, help = "The smallest gap worth finding." }
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
power = { type = "float", default = 0.8, min = 0.5, max = 0.999999, help = "The chance of detecting a delta as large as `mde`." }
*/
{% set is_mean = resolved.aggregate == 'mean' %}
-- Every arm's scores on at most 2,000 cases, chosen by a digest of their ids and so always the same.
with sample_scores as materialized (
    select series_key, case_key, case_score as score
    from {{ ref('_case_scores', using={'_requested': '_entrants'}, by=none, cluster=none) }} as scores
    join (select case_key from {{ ref('_grid_cases') }} order by md5(case_id), case_id limit 2000) as sampled using (case_key)
),

cells as (
    select series_key::varchar as series_key, case_key::varchar as case_key, coalesce(score, 0) as score
    from (select series_key from {{ ref('_entrants') }} where not is_baseline)
    cross join (select distinct case_key from sample_scores)
    left join sample_scores using (series_key, case_key)
),

arm_means as (select series_key, favg(score) as arm_mean from cells group by series_key),

case_means as (select case_key, favg(score) as case_mean from cells group by case_key),

sizes as (
    select count(*) as arms, favg(arm_mean) as grand_mean, arms <= (select count(*) from case_means) as by_arm from arm_means
),

vectors as (
    -- Products of the cases' residuals have the same traces, so whichever are fewer are multiplied.
    select
        if(by_arm, series_key, case_key) as vector,
        list(score - arm_mean - case_mean + grand_mean order by if(by_arm, case_key, series_key)) as residuals
    from cells
    join arm_means using (series_key)
    join case_means using (case_key)
    cross join sizes
    group by vector
),

products as (
    select one.vector = other.vector as on_diagonal, list_dot_product(one.residuals, other.residuals) as product
    from vectors as one
    cross join vectors as other
),

-- The Greenhouse-Geisser epsilon: the share of the arms' degrees of freedom that is left when arms are correlated.
-- It is trace(S)^2 / ((arms - 1) trace(S^2)), where S holds the products of the arms' residuals.
sphericity as (
    select pow(fsum(product) filter (where on_diagonal), 2)
        / nullif(fsum(product * product) * ((select arms from sizes) - 1), 0) as epsilon
    from products
),

spreads as (
    select
        arms, cases, {{ 'observed_sd' if is_mean else 'null::double as observed_sd' }},
        {{ 'noise_sd' if is_mean and not (cluster or resolved.over_repeats) else 'null::double' }} as noise,
        sqrt(2) * noise as paired_se,
        -- A sample that shows no spread at all gets the most cautious value.
        if(noise > 0, least(coalesce(epsilon, 1 / (arms - 1)), 1), null) as kept_share,
        kept_share * (arms - 1) as arm_df,
        (normal_critical((1 - {{ confidence }}) / 2) + normal_critical(1 - {{ power }})) * nullif(paired_se, 0) as mde
    -- The tallies are read for their refusals: the grid is held to the pairing rules.
    from (select count(*) from {{ ref('tallies', using={'_requested': '_entrants'}, by=none) }})
    cross join {{ ref('_noise') }}
    cross join sphericity
),

tested as (
    select
        *,
        case
            when noise is null then null
            when observed_sd = 0 then 1
            -- Every case orders the arms alike, as when all differences are equal in a pair.
            when noise = 0 then sign_test(cases, 0)
            else f_p_value(pow(observed_sd / noise, 2), arm_df, arm_df * (cases - 1))
        end as p_value,
        case
            when significant(p_value, {{ confidence }}) then 'structured'
            when mde < 0.9 * {{ effect }} then 'flat'
            when mde > 1.1 * {{ effect }} then 'blind'
            else 'undetermined'
        end as verdict
    from spreads
)

select
    arms, cases, observed_sd, noise as noise_sd, paired_se,
    case when noise is not null then sqrt(greatest(observed_sd * observed_sd - noise * noise, 0)) end as true_sd,
    p_value, mde, verdict, kept_share as epsilon, format('{:.12g}', {{ effect }}::double)::double as effect,
    case
        when verdict = 'structured' then 'The arms differ by more than noise.'
        when verdict = 'flat' then 'The arms are not shown to differ, and a gap worth finding would have shown.'
        when verdict = 'blind' then 'The arms are not shown to differ, but a gap worth finding could have been missed.'
        when arms < 2 then 'One arm has no spread.'
        when cases < 2 then 'Fewer than two cases have a score in every arm.'
        {% if not is_mean %}
        when true then 'The test is for means, so it is not made on {{ 'a formula' if resolved.formula else resolved.aggregate_name }}.'
        {% endif %}
        when noise is null then 'The test takes cases as independent, so it is not made with --cluster.'
        when mde is null then 'The differences between arms do not vary, so they say nothing about what could have been seen.'
        when {{ effect }} is null
            then 'The arms are not shown to differ. Give --effect to tell a flat surface from an eval too small to see.'
        else 'The arms are not shown to differ, and the gap worth finding is at the edge of what these cases can resolve.'
    end as reason
from tested
