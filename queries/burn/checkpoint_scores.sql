/*
help = "Every checkpoint's dev and holdout score, in order of date."
guards = ["_empty_ledger"]
*/
select
    campaign, number as checkpoint_id, logged, variants_since_last, dev_score, holdout_score, dev_se, holdout_se, arm,
    row_number() over (partition by campaign order by logged, subject) as position,
    chosen.direction, scale, stated_se is null and dev_se is not null as dev_se_is_derived
from {{ ref('_scored_entries') }}
join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
where kind = 'Checkpoint'
order by campaign, position
