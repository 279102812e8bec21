/*
help = "What `log` prints: the reads left of a dataset and, after a checkpoint, the ratio that it completes."

[params]
read = { help = "The dataset that was read." }
*/
select dataset, reads, budget, remaining, len(campaigns) as campaigns
    {{ ', ratio.* exclude (campaign, checkpoint_id, logged, position)' if checkpoint else '' }}
from {{ ref('read_budget', campaign=none, budget=none) }}
{% if checkpoint %}
left join {{ ref('transfer') }} as ratio on true
{% endif %}
where dataset = {{ read }}
