/*
help = "The list of `run gate`: one metric, on each dataset that both arms have."
*/
select * from {{ ref('_shared', strict=true) }} qualify count(distinct metric) over () = 1 or error('Give --metric.')
