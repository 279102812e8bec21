/*
help = "The paired cases of the comparisons that may be made."
*/
select *
from {{ ref('_case_pairs') }}
where delta is not null and comparison in (select comparison from {{ ref('_sound_tallies') }})
