/*
help = "Each case that was read before a variant was written."
*/
select distinct campaign, entry, unnest(motivated_by) as case_id
from variants
semi join {{ ref('_chosen_campaigns') }} using (campaign)
