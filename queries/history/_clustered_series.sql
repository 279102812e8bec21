/*
help = "The datasets and metrics of a history whose cases come in clusters."
*/
select series from {{ ref('_history_series') }} where is_clustered
