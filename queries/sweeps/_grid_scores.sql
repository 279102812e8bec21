/*
help = "Each score of each grid's arms."
*/
select grid, arms, scores.measure_key, case_key, case_id, slice, score
from {{ ref('_case_scores', using={'_wanted': '_grids'}, by=none, cluster=none) }} as scores
join {{ ref('_grids') }} as grids on grids.measure_key = scores.measure_key
where score is not null
