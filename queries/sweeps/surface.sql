/*
help = "Whether the arms differ by more than noise and, if not, whether the surface is flat or the eval too small to tell."
materialize = true

[params]
baseline = { required = false, help = "An arm to leave out of the grid." }
effect = { type = "float", required = false, min = 1e-12, help = "The smallest gap worth finding, in the metric's unit." }
*/
{% from 'distributions.jinja' import f_p_value, sign_test %}
with spreads as (
    select
        arms, cases, observed_sd,
        {{ 'null::double' if cluster else 'noise_sd' }} as noise,
        sqrt(2) * noise as paired_se,
        -- A sample that shows no spread at all gets the most cautious value.
        if(noise > 0, least(coalesce(epsilon, 1 / (arms - 1)), 1), null) as kept_share,
        kept_share * (arms - 1) as arm_df,
        alpha, (z + z_power) * nullif(paired_se, 0) as mde
    -- The tallies are read for their refusals: the grid is held to the pairing rules.
    from (select count(*) from {{ ref('_sound_tallies', using={'_requested': '_sweep_requested'}, by=none) }})
    cross join {{ ref('_noise') }}
    cross join {{ ref('_epsilon') }}
    cross join {{ ref('_levels') }}
),

tested as (
    select
        *,
        case
            when noise is null then null
            when observed_sd = 0 then 1
            -- Every case orders the arms alike, as when all differences are equal in a pair.
            when noise = 0 then {{ sign_test('cases', '0') }}
            else {{ f_p_value('pow(observed_sd / noise, 2)', 'arm_df', 'arm_df * (cases - 1)') }}
        end as p_value,
        case
            when p_value < alpha then 'structured'
            when mde < 0.9 * {{ effect }} then 'flat'
            when mde > 1.1 * {{ effect }} then 'blind'
            else 'undetermined'
        end as verdict
    from spreads
)

select
    arms, cases, observed_sd, noise as noise_sd, paired_se,
    case when noise is not null then sqrt(greatest(observed_sd * observed_sd - noise * noise, 0)) end as true_sd,
    p_value, mde, verdict, kept_share as epsilon, {{ effect }} as effect,
    case
        when verdict = 'structured' then 'The arms differ by more than noise.'
        when verdict = 'flat' then 'The arms are not shown to differ, and a gap worth finding would have shown.'
        when verdict = 'blind' then 'The arms are not shown to differ, but a gap worth finding could have been missed.'
        when arms < 2 then 'One arm has no spread.'
        when cases < 2 then 'Fewer than two cases have a score in every arm.'
        when noise is null then 'The test takes cases as independent, so it is not made with --cluster.'
        when mde is null then 'The differences between arms do not vary, so they say nothing about what could have been seen.'
        when {{ effect }} is null then 'The arms are not shown to differ. Give --effect to tell a flat surface from an eval too small to see.'
        else 'The arms are not shown to differ, and the gap worth finding is at the edge of what these cases can resolve.'
    end as reason
from tested
