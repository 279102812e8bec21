/*
help = """
The cases of the review queue that a page holds. Kinds take turns, so that none is crowded out; within a kind, slices
give their largest changes first, and share in proportion to the root of their size, so that small ones are heard too."""
materialize = true

[params]
review_rows = { type = "int", default = 2000, min = 4, max = 20000, help = "The most cases in the HTML page's review queue." }
*/
with queue as (
    select kind, case_id, slice, baseline_score, candidate_score, abs(candidate_score - baseline_score) as distance
    from {{ ref('review_queue', kind=none) }}
),

within_slices as (
    select
        *,
        row_number() over (partition by kind, slice order by distance desc, case_id)
            / sqrt(count(*) over (partition by kind, slice)) as place
    from queue
)

select
    *,
    count(*) over (partition by kind) as kind_cases,
    row_number() over (partition by kind order by place, distance desc, case_id) as turn
from within_slices
order by turn, kind
limit {{ review_rows }}
