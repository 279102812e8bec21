/*
help = "Each campaign's search: how many variants, the noise in one variant's score, and the gain from the first to the best."
*/
with scores as (
    select
        campaign,
        max(gain_sign * dev_score) - arg_min(gain_sign * dev_score, subject) as observed_gain,
        sqrt(favg(pow(dev_se, 2))) as dev_se,
        max(_standing_entries.dev_cases) as most_cases
    from _standing_entries
    join {{ ref('_chosen_campaigns') }} using (campaign)
    where kind <> 'Read'
    group by campaign
),

noise as (
    {% if hints('_grid_hints').no_arms %}
    select null::varchar as grid, null::bigint as cases, null::double as noise_sd
    {% else %}
    select * from {{ ref('_noise', using={'_grids': '_campaign_grids'}, reduce='mean', missing='drop', slice=none) }}
    {% endif %}
)

select campaign, variants_tried, noise_sd, dev_se, observed_gain, scale, most_cases - noise.cases as cases_left_out
from {{ ref('_chosen_campaigns') }}
join scores using (campaign)
left join noise on grid = campaign
