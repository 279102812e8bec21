/*
help = "The one comparison asked for. With `using`, a query hands in its own list."
*/
select * from {{ ref('_shared', strict=true) }} qualify count(*) over () = 1 or error('Give --dataset and --metric.')
