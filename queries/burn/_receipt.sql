/*
help = "What `log checkpoint` prints: the reads left, and the ratio that the checkpoint completes, if it does."

[params]
checkpoint = { type = "int", help = "The checkpoint's number in its campaign." }
*/
select * exclude (campaign, checkpoint_id, logged, position)
from {{ ref('_reads_left') }}
left join {{ ref('_transfers', _checkpoint=checkpoint) }} on true
