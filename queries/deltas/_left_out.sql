/*
help = "How many cases of each comparison were dropped or zeroed, and how far dropped binary cases could move its delta."
*/
select
    comparison,
    coalesce(sum(cases) filter (where not paired), 0)::bigint as dropped,
    coalesce(sum(cases) filter (where problem is not null and {{ missing }} = 'zero'), 0)::bigint as zeroed,
    -- Every unknown score goes against the candidate, then for it.
    sum(coalesce(candidate_sum, 0) - coalesce(baseline_sum, 0)) as known_sum,
    if(dropped > 0 and bool_and(is_binary), (known_sum - sum(cases - baseline_cases)) / sum(cases), null) as lowest_delta,
    if(dropped > 0 and bool_and(is_binary), (known_sum + sum(cases - candidate_cases)) / sum(cases), null) as highest_delta
from {{ ref('_sound_tallies') }}
group by comparison
