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
    fsum(score / arms) as case_mean,
    count(*) over (partition by grid) as cases
from {{ ref('_grid_scores') }}
group by grid, arms, case_key
having {{ 'true' if missing == 'zero' else 'count(*) = arms' }}
    {% if slice %}
    and bool_or(slice = {{ slice }})
    {% endif %}
