/*
help = "The baseline's measures on the dataset that picks the winner and on the one that confirms it."
materialize = true
*/
select measures.*, measures.dataset = entrants.dataset as is_selection
from {{ ref('_measures', dataset=none) }} as measures
join {{ ref('_entrants') }} as entrants using (arm, metric)
where is_baseline and measures.dataset in (entrants.dataset, {{ confirm }})
