/*
help = "Whether both sides are already known to hold the same cases."
*/
select count(fingerprint) = 2 and min(fingerprint) = max(fingerprint) as aligned
from {{ ref('_audited') }}
