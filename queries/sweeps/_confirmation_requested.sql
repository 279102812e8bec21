/*
help = "Requests the comparison of the winner with the baseline on the confirmation dataset, unless they are one arm."
*/
select {{ baseline }} as baseline, arm as candidate, {{ confirm }} as dataset, metric, true as must_be_sound
from {{ ref('_ranking') }}
where rank = 1 and not is_baseline
