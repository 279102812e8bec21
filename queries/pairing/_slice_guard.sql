/*
help = "Refuses a mistyped slice in `pairing`, where an empty list would read as no problems."
*/
select * from {{ ref('_label_guard', using={'_requested': '_all_shared'}, by=none, cluster=none) }}
