/*
help = "Every checkpoint's dev and holdout score, in order of date."
guards = ["_empty_ledger"]
*/
select
    campaign, checkpoint_id, logged, variants_since_last, dev_score, holdout_score, dev_se, holdout_se, arm,
    row_number() over (partition by campaign order by logged, entry) as position,
    chosen.direction, scale
from checkpoints
join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
order by campaign, position
