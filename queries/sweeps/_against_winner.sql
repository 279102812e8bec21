/*
help = "The comparison of every other arm, the baseline included, with the winner."
*/
select first(arm) over (order by rank) as baseline, if(rank > 1, arm, null) as candidate, dataset, metric, true as must_be_sound
from {{ ref('_ranking') }}
where not exists (from {{ ref('_ranking') }} where cost_per_1k is null)
