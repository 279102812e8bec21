/*
help = """
The cases of the review queue that a page holds. Kinds take turns, so that none is crowded out; within a kind, each slice
gives its largest change first and then shares in proportion to its size."""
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
        (row_number() over (partition by kind, slice order by distance desc, case_id) - 1e0)
            / count(*) over (partition by kind, slice) as share_ahead
    from queue
)

select
    *,
    count(*) over (partition by kind) as kind_cases,
    row_number() over (partition by kind order by share_ahead, distance desc, case_id) as turn
from within_slices
order by turn, kind
limit {{ review_rows }}
