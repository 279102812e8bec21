/*
help = "Refuses a judge whose two arms cannot be compared, or whose score is not a plain mean of independent cases."
*/
select refusal from {{ ref('_unweighable', using={'_requested': '_judged_arms'}, arm=none, metric=none, missing='drop') }}
