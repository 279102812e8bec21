/*
help = "Each campaign's search: how many variants, the noise in one variant's score, and the gain from the first to the best."
*/
with scores as (
    select
        campaign,
        max(gain_sign * dev_score) - arg_min(gain_sign * dev_score, subject) as observed_gain,
        sqrt(favg(pow(dev_se, 2))) as dev_se
    from _standing_entries
    join {{ ref('_chosen_campaigns') }} using (campaign)
    where kind <> 'Read'
    group by campaign
)

select campaign, variants_tried, null::double as noise_sd, dev_se, observed_gain, scale
from {{ ref('_chosen_campaigns') }}
join scores using (campaign)
