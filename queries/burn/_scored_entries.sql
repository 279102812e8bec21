/*
help = "The variants and checkpoints, with a dev error derived for those that give none, where scoring is binary."
materialize = true
*/
with entries as (
    select
        entries.*, chosen.dev_cases as campaign_cases,
        -- A stored arm with no error has none of this kind: its score is clustered, or no mean.
        arm is null and max(entries.scoring) filter (where arm is null) over same = 'binary'
            and chosen.scoring = 'binary' and min(dev_score) over same >= 0 as is_share,
        case when max(dev_score) over same <= 1 then 1e0 when max(dev_score) over same <= 100 then 100e0 end as whole
    from _standing_entries as entries
    join {{ ref('_chosen_campaigns') }} as chosen using (campaign)
    where kind <> 'Read'
    window same as (partition by campaign)
)

select
    * exclude (campaign_cases, is_share, whole, dev_se),
    dev_se as stated_se,
    coalesce(
        dev_se, case when is_share then whole * share_error(dev_score / whole, coalesce(dev_cases, campaign_cases)) end
    ) as dev_se
from entries
