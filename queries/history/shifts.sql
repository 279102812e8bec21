/*
help = "The runs at or next to which a score changed for more than noise, with any judge or setting that changed there."
*/
select dataset, metric, arm, "commit", delta, p_adjusted, finding, changed, started_at, changed_at, se, width, scale
from {{ ref('_findings') }}
where delta is not null
order by dataset, metric, run, width
