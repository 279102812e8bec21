/*
help = "Each campaign's stored arms on its dev set, as a grid like that of `_entrants`."
materialize = true

[params]
metric = { required = false, help = "Only this metric." }
dataset = { required = false, help = "Only this dataset." }
*/
with logged as (
    select distinct campaign as grid, arm, chosen.dev_dataset as dataset, chosen.metric
    from _standing_entries
    join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
    where kind <> 'Read'
)

select grid, count(*) over (partition by grid) as arms, series_key,
    -- Arms that are compared share one definition.
    min(arm) over (partition by grid) as baseline, arm as candidate, dataset, metric, true as must_be_sound
from logged
join {{ ref('_metrics', metric=none, dataset=none) }} using (arm, dataset, metric)
where metric = coalesce({{ metric }}, metric) and dataset = coalesce({{ dataset }}, dataset)
