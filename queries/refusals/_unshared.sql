/*
help = "Refuses arms that share no dataset and metric, and reports a metric that only one of them has."

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
*/
select dataset, metric, min(arm) as arm, bool_or(arm = {{ baseline }}) and bool_or(arm = {{ candidate }}) as is_shared
from {{ ref('_metrics') }}
where arm in ({{ baseline }}, {{ candidate }})
group by dataset, metric
