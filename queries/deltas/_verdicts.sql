/*
help = "The verdict on each comparison: the first line of the reading that holds."
*/
{% from 'distributions.jinja' import binomial_tail %}
{% from 'words.jinja' import listed, slice_name %}
{% set deltas = ref('_deltas', _slices=true) %}
with findings as (
    select comparison, finding, {{ listed(slice_name('part'), 'p_adjusted, part', 3) }} as names
    -- A lone slice is the overall result again.
    from (from {{ deltas }} where not overall qualify count(*) over (partition by comparison) > 1)
    where finding <> 0
    group by comparison, finding
),

slices as (
    select comparison, min(names) filter (where finding > 0) as better_on, min(names) filter (where finding < 0) as worse_on
    from findings
    group by comparison
)

select
    comparison, better_on, worse_on,
    improved + worsened as movers,
    {% if null_arm %}
    floors.discordant as floor,
    {{ binomial_tail('improved + worsened', 'floors.discordant', 'deltas.cases / floors.cases') }} as floor_p_value,
    {% else %}
    null::bigint as floor,
    null::double as floor_p_value,
    {% endif %}
    case
        when (better_on is not null or finding > 0) and (worse_on is not null or finding < 0) then 'trade'
        when finding > 0 then 'improvement'
        when finding < 0 then 'regression'
        when coalesce(better_on, worse_on) is not null then 'localized'
        when differing = 0 then 'inert'
        when floor is null then 'undetermined'
        -- On graded scores the two tests above already use up most of a 10% allowance for false findings.
        when floor_p_value >= if(is_binary, alpha, alpha / 5) then 'noise'
        else 'churn'
    end as verdict
from {{ deltas }} as deltas
left join slices using (comparison)
{% if null_arm %}
join {{ ref('_null_floor') }} as floors using (baseline, dataset, metric)
{% endif %}
where overall
