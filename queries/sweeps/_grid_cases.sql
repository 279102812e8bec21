/*
help = "Each case that all of a grid's arms scored, with its mean score, which is how easy it is."

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
select
    grid, case_key,
    min(case_id) as case_id,
    count(*) as scored,
    -- Dividing inside the sum keeps DuckDB from grouping by arm and case first, which takes gigabytes.
    fsum(case_score / arms) as case_mean,
    count(*) over (partition by grid) as cases
from {{ ref('_case_scores', using={'_requested': '_entrants'}, by=none, cluster=none) }} as scores
join (select series_key, grid, arms from {{ ref('_entrants') }} where grid is not null) as grids using (series_key)
where case_score is not null
group by grid, arms, case_key
having {{ 'true' if missing == 'zero' else 'count(*) = arms' }}
    {% if slice %}
    and bool_or(slice = {{ slice }})
    {% endif %}
