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
)

select
    *,
    if(direction = 'lower', -1, 1) as gain_sign,
    if(within_one and metric is distinct from 'cost', 'fraction', 'own') as scale
from _campaigns
join sizes using (campaign)
