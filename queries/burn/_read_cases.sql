/*
help = "Each case that motivated a variant, with the campaign's two datasets, if its holdout is stored."
materialize = true
*/
select campaign, entry, case_id, dev_dataset, coalesce(holdout_dataset, 'holdout') as holdout_dataset
from {{ ref('_motives') }}
join {{ ref('_chosen_campaigns') }} using (campaign)
where coalesce(holdout_dataset, 'holdout') in (select dataset from _series)
