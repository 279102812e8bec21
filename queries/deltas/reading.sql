/*
help = "The verdict: trade, improvement, regression, localized, inert, undetermined, noise or churn, with the reason."
materialize = true
*/
with slices as (
    select
        dataset, metric,
        listed(list(slice_name(slice) order by p_adjusted, slice) filter (where finding = 'better'), 3) as better_on,
        listed(list(slice_name(slice) order by p_adjusted, slice) filter (where finding = 'worse'), 3) as worse_on
    from {{ ref('discordance') }}
    group by dataset, metric
    -- A lone slice is the overall result again.
    having count(*) > 1
),

evidence as (
    select
        dataset, metric, finding, better_on, worse_on, differing, is_binary, confidence, outputs_changed,
        improved + worsened as movers,
        {% if null_arm %}
        floors.discordant as floor,
        binomial_tail(improved + worsened, floors.discordant, deltas.cases / floors.cases) as floor_p_value
        {% else %}
        null::bigint as floor, null::double as floor_p_value
        {% endif %}
    from {{ ref('delta') }} as deltas
    left join slices using (dataset, metric)
    left join {{ ref('_changed_outputs') }} using (dataset, metric)
    {% if null_arm %}
    join {{ ref('churn_floor') }} as floors using (dataset, metric)
    {% endif %}
),

-- The verdict is the first line that holds.
judged as (
    select *, case
        when (better_on is not null or finding = 'better') and (worse_on is not null or finding = 'worse') then 'trade'
        when finding = 'better' then 'improvement'
        when finding = 'worse' then 'regression'
        when coalesce(better_on, worse_on) is not null then 'localized'
        when differing = 0 then 'inert'
        when floor is null then 'undetermined'
        -- On graded scores the two tests above already use up most of a 10% allowance for false findings.
        when significant(floor_p_value * if(is_binary, 1, 5), confidence) then 'churn'
        else 'noise'
    end as verdict,
    counted(movers, 'case') || ' moved' as moved
    from evidence
)

select
    verdict,
    case verdict
        when 'trade' then concat('The candidate is better ', coalesce('on ' || better_on, 'overall'),
            ' but worse ', coalesce('on ' || worse_on, 'overall'), '.')
        when 'improvement' then 'The candidate is better overall, and no slice is significantly worse.'
        when 'regression' then 'The candidate is worse overall, and no slice is significantly better.'
        when 'localized' then concat('No overall change is shown, but the candidate is ',
            coalesce('better on ' || better_on, 'worse on ' || worse_on), '.')
        when 'inert' then 'Every case scored the same on this set' || case
            when outputs_changed is null then '; whether outputs changed is not known.'
            when outputs_changed = 0 then ', and no output changed.'
            else concat(', although ', counted(outputs_changed, 'output'), ' changed.')
        end
        when 'undetermined'
            then moved || ' with no clear direction; telling that from noise takes a rerun of the baseline (--null-arm).'
        when 'noise' then concat(moved, ', not significantly more than the ', floor, ' that move when the baseline is rerun.')
        else concat(moved, ', against ', floor, ' when the baseline is rerun, with no direction and no pattern by slice.')
    end as reason,
    movers as discordant, floor, floor_p_value
from judged
order by dataset, metric
