/*
help = "The one comparison that was asked for. With `using`, a query hands in its own list with these columns."
guards = ["_several_metrics"]
*/
select baseline, candidate, dataset, metric, true as must_be_sound from {{ ref('_shared') }}
