/*
help = "The ten clearest events at which the scoring did not change. With 3 cases that changed for good, those are what is explained."
materialize = true
*/
select event, series, run, way, width, dataset, metric, cases_since >= 3 as is_by_case
from {{ ref('_findings') }}
where not is_rescored
order by finding <> 'worse', p_adjusted nulls last, cases_since desc, event
limit 10
