/*
help = "Stands in for `_grids`: each campaign's stored arms, on its dev set."
materialize = true
*/
with logged as (
    select distinct campaign as grid, arm, chosen.dev_dataset as dataset, chosen.metric
    from _standing_entries
    join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
    where kind <> 'Read'
)

select grid, count(*) over (partition by grid) as arms, measures.*
from logged
join {{ ref('_measures', metric=none, dataset=none) }} as measures using (arm, dataset, metric)
