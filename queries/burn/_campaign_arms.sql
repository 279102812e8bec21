/*
help = "Each campaign's stored arms on its dev set, as a grid like that of `_entrants`."
materialize = true
*/
with logged as (
    select distinct campaign as grid, arm, chosen.dev_dataset as dataset, chosen.metric
    from _standing_entries
    join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
    where kind <> 'Read'
)

select grid, count(*) over (partition by grid) as arms, series_key,
    null::varchar as baseline, arm as candidate, dataset, metric, true as must_be_sound
from logged
join _series using (arm, dataset, metric)
