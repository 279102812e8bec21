/*
help = "Whether there is anything to refuse or report."
*/
select count(*) = 0 as no_problems, bool_and(waived) as all_waived
from {{ ref('_problems') }}
