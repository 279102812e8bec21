/*
help = "The failure-driven variants whose arm and whose parent's arm are both stored, as a list of comparisons."
materialize = true

[params]
metric = { required = false, help = "Only this metric." }
dataset = { required = false, help = "Only this dataset." }
*/
select
    child.campaign, child.entry, child.motivated_by, gain_sign,
    parent.arm as baseline, child.arm as candidate, child.dev_dataset as dataset, child.metric, true as must_be_sound
from variants as child
join {{ ref('_chosen_campaigns') }} using (campaign)
join variants as parent on parent.campaign = child.campaign and parent.variant_id = child.parent
where len(child.motivated_by) > 0
    and child.metric = coalesce({{ metric }}, child.metric) and child.dev_dataset = coalesce({{ dataset }}, child.dev_dataset)
    and (parent.arm, child.dev_dataset, child.metric) in (select (arm, dataset, metric) from {{ ref('_metrics', metric=none, dataset=none) }})
    and (child.arm, child.dev_dataset, child.metric) in (select (arm, dataset, metric) from {{ ref('_metrics', metric=none, dataset=none) }})
