/*
help = "Whether each comparison's differences all fall in the middle bin, as they do when there are very many."
*/
select coalesce(bool_and(greatest(highest - centre, centre - lowest) < width / 2), true) as one_bin
from {{ ref('_bootstrap_widths') }}
