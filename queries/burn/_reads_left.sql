/*
help = "What `log` prints after a read of one dataset."

[params]
read = { help = "The dataset that was read." }
*/
select dataset, reads, budget, remaining, len(campaigns) as campaigns
from {{ ref('read_budget', campaign=none, budget=none) }}
where dataset = {{ read }}
