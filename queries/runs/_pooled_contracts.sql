/*
help = "The contracts, and for a baseline such as NAME@last7 those of its latest run."
*/
from contracts
{% if definitions.runs.pool %}
union all by name
select pooled.arm, dataset, metric, field, value
from {{ ref('_metrics', dataset=none) }} as pooled
join (select * rename (arm as latest_run) from contracts) using (latest_run, dataset, metric)
{% endif %}
