/*
help = "The interval behind `cost_weighted`'s total, per case, for every shared metric."
*/
select min(total_ci_low) / sum(cases) as ci_low, min(total_ci_high) / sum(cases) as ci_high
from {{ ref('cost_weighted', using={'_requested': '_shared'}) }}
group by dataset, metric
