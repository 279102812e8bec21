/*
help = "Requests the comparison of every other arm with the reference. The reference itself is no test."
guards = ["_entrant_guard"]
*/
select reference.arm as baseline, other.arm as candidate, other.dataset, other.metric, true as must_be_sound
from {{ ref('_entrants') }} as reference
join {{ ref('_entrants') }} as other on reference.is_reference and not other.is_reference
