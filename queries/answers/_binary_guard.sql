/*
help = "Refuses graded scores, which have no right and wrong."
*/
select distinct
    'transitions needs every case to score 0 or 1, and ' || metric || ' has other scores. '
    || if(repeated, 'Pass --reduce max or --reduce min for repeats, or use', 'Use')
    || ' `delta` and `review_queue`, which read graded scores.' as refusal
from {{ ref('_sound_tallies', by=none, cluster=none) }}
join {{ ref('_comparisons') }} using (comparison)
where paired and not is_binary
