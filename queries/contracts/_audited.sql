/*
help = "The measure on each side of an audit: the one the arms share or, if they share none, each arm's only one."
materialize = true
*/
select measures.*, side
from (values ('baseline', {{ baseline }}), ('candidate', {{ candidate }})) as sides (side, arm)
join {{ ref('_measures') }} as measures using (arm)
qualify (dataset, metric) in (select (dataset, metric) from {{ ref('_shared') }})
    or (not exists (from {{ ref('_shared') }}) and count(*) over (partition by side) = 1)
