/*
help = "The verdict: trade, improvement, regression, localized, inert, undetermined, noise or churn, with the reason."
materialize = true
*/
{% from 'distributions.jinja' import binomial_tail %}
{% from 'words.jinja' import counted, listed, slice_name %}
{% set deltas = ref('_deltas', _slices=true) %}
{% set maybe_inert = not hints('_tally_hints').some_moved %}
with moved as (
    select finding, {{ listed(slice_name('part'), 'p_adjusted, part', 3) }} as slices
    from {{ deltas }}
    -- A lone slice is the overall result again.
    where not overall and finding <> 0 and (select count(*) from {{ deltas }}) > 2
    group by finding
),

evidence as (
    select
        deltas.*,
        improved + worsened as discordant,
        (select slices from moved where finding > 0) as better_on,
        (select slices from moved where finding < 0) as worse_on,
        {% if null_arm %}
        floor.discordant as floor,
        {{ binomial_tail('improved + worsened', 'floor.discordant', 'deltas.cases / floor.cases') }} as floor_p_value,
        {% else %}
        null::bigint as floor,
        null::double as floor_p_value,
        {% endif %}
        {{ 'outputs_changed' if maybe_inert else 'null::bigint as outputs_changed' }}
    from {{ deltas }} as deltas
    {% if null_arm %}
    cross join {{ ref('_null_floor') }} as floor
    {% endif %}
    {% if maybe_inert %}
    cross join {{ ref('_output_changes', by=none, cluster=none) }}
    {% endif %}
    where overall
),

judged as (
    select
        *,
        {{ counted('discordant', 'case') }} || ' moved' as movers,
        case
            when (better_on is not null or finding > 0) and (worse_on is not null or finding < 0) then 'trade'
            when finding > 0 then 'improvement'
            when finding < 0 then 'regression'
            when coalesce(better_on, worse_on) is not null then 'localized'
            when differing = 0 then 'inert'
            when floor is null then 'undetermined'
            when floor_p_value >= alpha then 'noise'
            else 'churn'
        end as verdict
    from evidence
)

select
    verdict,
    case verdict
        when 'trade' then 'The candidate is better ' || coalesce('on ' || better_on, 'overall')
            || ' but worse ' || coalesce('on ' || worse_on, 'overall') || '.'
        when 'improvement' then 'The candidate is better overall, and no slice is significantly worse.'
        when 'regression' then 'The candidate is worse overall, and no slice is significantly better.'
        when 'localized' then 'No overall change is shown, but the candidate is '
            || coalesce('better on ' || better_on, 'worse on ' || worse_on) || '.'
        when 'inert' then 'Every case scored the same on this set' || case
            when outputs_changed is null then '; whether outputs changed is not known.'
            when outputs_changed = 0 then ', and no output changed.'
            else ', although ' || {{ counted('outputs_changed', 'output') }} || ' changed.'
        end
        when 'undetermined' then movers || ' with no clear direction; telling that from noise takes a rerun of the baseline (--null-arm).'
        when 'noise' then movers || ', not significantly more than the ' || floor || ' that move when the baseline is rerun.'
        else movers || ', against ' || floor || ' when the baseline is rerun, with no direction and no pattern by slice.'
    end as reason,
    discordant, floor, floor_p_value
from judged
