/*
help = "Refuses graded scores, which have no right and wrong."
*/
select distinct
    'transitions needs every case to score 0 or 1, and ' || metric || ' has other scores. '
    || '{{ 'Pass --reduce max or --reduce min for repeats, or use' if resolved.repeated else 'Use' }}'
    || ' `delta` and `review_queue`, which read graded scores.' as refusal
from {{ ref('tallies', by=none, cluster=none) }}
where paired and not is_binary
