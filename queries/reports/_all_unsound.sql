/*
help = "Every shared comparison, as one that must be sound, if none is. Otherwise the list is empty."
*/
select * replace (true as must_be_sound)
from {{ ref('_shared') }}
qualify count(*) over () = (
    select count(distinct comparison) from {{ ref('_problems', using={'_requested': '_shared'}, by=none) }} where not waived
)
