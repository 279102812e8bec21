/*
help = "Refuses to speak of a campaign's gains where it is not known which way its metric is better."
*/
select format(
    'It is not known whether higher or lower {} is better, in campaign {}. {}, or pass --direction higher or lower, here or once to `evalsql log`.',
    metric, quoted(campaign), split_part(how_to_direct(metric), ', or pass', 1)
) as refusal
from {{ ref('_chosen_campaigns') }}
where direction is null
order by campaign
