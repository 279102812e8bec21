/*
help = "Where each comparison's differences are centred, and a bin width: 1/32 of the standard error of their sum."
materialize = true
*/
select comparison, delta as centre, se * cases / 32 as width
from {{ ref('_moments') }}
where overall and se > 0
