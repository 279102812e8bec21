/*
help = "The measures whose scores are read: here, those on either side of a comparison."
*/
select *
from {{ ref('_measures') }}
where measure_key in (select unnest([baseline_key, candidate_key]) from {{ ref('_comparisons') }})
