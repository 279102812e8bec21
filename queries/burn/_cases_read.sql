/*
help = "Each case that motivated a variant."
materialize = true
*/
select distinct campaign, entry, unnest(motivated_by) as case_id
from variants
semi join {{ ref('_chosen_campaigns') }} using (campaign)
