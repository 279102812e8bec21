/*
help = "Requests the comparison of every other arm, the baseline included, with the winner."
*/
select winner.arm as baseline, other.arm as candidate, other.dataset, other.metric, true as must_be_sound
from {{ ref('_ranking') }} as winner
join {{ ref('_ranking') }} as other on winner.rank = 1 and other.rank > 1
