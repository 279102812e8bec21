/*
help = "Requests the comparison of the arms at the two ends of each stretch, where both are stored."
*/
select distinct baseline, candidate, dataset, metric, true as must_be_sound
from {{ ref('_stretches') }}
semi join (select arm as baseline, dataset, metric from _series) using (baseline, dataset, metric)
semi join (select arm as candidate, dataset, metric from _series) using (candidate, dataset, metric)
