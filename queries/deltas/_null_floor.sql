/*
help = "The floor of each requested baseline."
*/
select * from {{ ref('_floor', using={'_requested': '_null_requested'}, by=none, cluster=none) }}
