/*
help = "Every arm's scores on at most 2,000 of the grid's cases, chosen by a digest of their ids and so always the same."
materialize = true
*/
with sampled as (
    select case_key
    from {{ ref('_grid_cases') }} as complete
    order by md5(case_id), case_id
    limit 2000
)

select measure_key, scores.case_key, score
from {{ ref('_grid_scores') }} as scores
join sampled on sampled.case_key = scores.case_key
