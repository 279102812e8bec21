/*
help = "The comparisons that check a sweep: the winner on the confirmation dataset, and the baseline with each of its reruns."
*/
select {{ baseline }} as baseline, if({{ confirm }} is null, null, arm) as candidate,
    {{ confirm }} as dataset, metric, true as must_be_sound
from {{ ref('_ranking') }}
where rank = 1

union all

select arm, unnest(list_append({{ reruns }}, {{ null_arm }})), dataset, metric, true
from {{ ref('_ranking') }}
where is_baseline
