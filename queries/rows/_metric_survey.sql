/*
help = "What `evalsql init` says of each metric: its direction, the scores that were seen, and one that may be a placeholder."
*/
with ends as (
    select
        compared.metric,
        if(count(direction) = count(*) and min(direction) = max(direction), min(direction), null) as direction,
        min(direction_from) as direction_from,
        min(score) as lowest,
        max(score) as highest,
        max(if(score < 0, score, null)) as highest_negative,
        max(if(score in (99, 999, 9999), null, score)) as highest_but_nines
    from {{ ref('_repeats', using={'_requested': '_each_arm'}) }}
    join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} as compared on candidate_key = series_key
    group by compared.metric
)

select
    metric, direction, direction_from, lowest, highest,
    case
        when lowest = highest_negative and lowest = floor(lowest) and highest >= 0 then lowest
        when highest >= 9 * highest_but_nines and highest in (99, 999, 9999) then highest
    end as placeholder
from ends
order by metric
