/*
help = "Each score of each grid's arms."
*/
select grid, arms, series_key, case_key, case_id, slice, case_score as score
from {{ ref('_case_scores', using={'_requested': '_grids'}, by=none, cluster=none) }} as scores
join {{ ref('_grids') }} as grids using (series_key)
where case_score is not null
