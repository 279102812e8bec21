/*
help = "What `log checkpoint` prints: the ratio that one checkpoint completes."

[params]
checkpoint_id = { type = "int", help = "The checkpoint's number in its campaign." }
*/
select * exclude (campaign, checkpoint_id, logged, position)
from {{ ref('_transfers') }}
where checkpoint_id = {{ checkpoint_id }}
