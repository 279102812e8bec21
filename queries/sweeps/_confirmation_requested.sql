/*
help = "Requests the comparison of the winner with the baseline on the confirmation dataset."
*/
select {{ baseline }} as baseline, arm as candidate, {{ confirm }} as dataset, metric, true as must_be_sound
from {{ ref('_ranking') }}
where rank = 1
