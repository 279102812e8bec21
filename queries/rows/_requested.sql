/*
help = "The one comparison that was asked for. With `using`, a query hands in its own list with these columns."
*/
select * from {{ ref('_shared', strict=true) }} qualify count(*) over () = 1 or error('Give --dataset and --metric.')
