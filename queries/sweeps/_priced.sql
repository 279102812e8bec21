/*
help = "The ranking, with each arm's cost as given to `ingest --into arms`, else as its cases measured it."
*/
{% if hints('_usage_hints').no_case_costs %}
select * from {{ ref('_ranking') }}
{% else %}
select ranking.* replace (coalesce(cost_per_1k, measured_cost) as cost_per_1k)
from {{ ref('_ranking') }} as ranking
left join {{ ref('_case_costs') }} using (measure_key)
{% endif %}
