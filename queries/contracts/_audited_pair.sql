/*
help = "The comparison that a pair query would make of an audit's sides. If they share no metric, each stands alone."
*/
select if(is_shared, {{ baseline }}, null) as baseline, candidate, dataset, metric, must_be_sound
from {{ ref('_audited') }}
where side = 'candidate' or not is_shared
