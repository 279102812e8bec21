/*
help = "The campaigns asked for, with their settings. `gain_sign` times a delta is positive where the score got better."
materialize = true
guards = ["_unknown_campaign"]
*/
with sizes as (
    select
        campaign,
        -- Variants that were only counted at a checkpoint widened the search too.
        greatest(count(*) filter (where kind = 'Variant'), sum(variants_since_last))::bigint as variants_tried,
        arg_max(dev_cases, subject) as dev_cases,
        -- One graded score is enough to show that the scale is graded.
        max(scoring) as scoring,
        min(least(dev_score, holdout_score)) >= 0 and max(greatest(dev_score, holdout_score)) <= 1 as within_one
    from _standing_entries
    where kind <> 'Read'
    {% if campaign %}
        and list_contains({{ campaign }}, campaign)
    {% endif %}
    group by campaign
),

declared as (
    select campaign, arg_max(value, entry) as declared_direction
    from _standing_entries as entries
    join _campaigns as settings using (campaign)
    join contracts on (contracts.arm, contracts.dataset, contracts.metric) = (entries.arm, settings.dev_dataset, settings.metric)
    where field = 'direction'
    group by campaign
),

-- What the ledger remembers counts as stored. A score with no name is higher, as `score` is.
directed as (
    select * replace (coalesce(
        {% for name, way, origin in definitions.directions %}
        {{ "if(metric = %s, '%s', null)" % (name, way) if name else "'%s'" % way }},
        {% endfor %}
        direction, declared_direction,
        {{ definitions.by_name("coalesce(metric, 'score')", is_stored=false) }}
        {% if definitions.default_direction %}
        , '{{ definitions.default_direction }}'
        {% endif %}
    ) as direction)
    from _campaigns
    left join declared using (campaign)
)

select
    * exclude (declared_direction),
    case direction when 'higher' then 1 when 'lower' then -1 end as gain_sign,
    if(within_one and metric is distinct from 'cost', 'fraction', 'own') as scale
from directed
join sizes using (campaign)
