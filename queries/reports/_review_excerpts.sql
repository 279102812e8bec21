/*
help = "The page's review queue, with long texts cut. Outputs that begin alike are shown from shortly before they part."
batches = "_queue"

[params]
review_rows = { type = "int", default = 2000, min = 4, max = 20000, help = "The most cases in the HTML page's review queue." }
*/
{% set longest, lead_in = 3000, 300 %}
with texts as materialized (
    select * from {{ ref('review_queue', kind=none, where=none, new=false, sample=review_rows) }}
),

measured as (
    select
        case_id, input, expected, baseline_output, candidate_output, baseline_reason, candidate_reason,
        baseline_turns, candidate_turns, baseline_tool_calls, candidate_tool_calls,
        -- A binary search for the length of the beginning that both outputs share.
        if(
            baseline_output <> candidate_output and greatest(length(baseline_output), length(candidate_output)) > {{ longest }},
            list_reduce(
                [1 << power for power in range(26, 3, -1)],
                lambda shared, more: shared
                    + if(left(baseline_output, shared + more) = left(candidate_output, shared + more), more, 0),
                0::bigint
            ),
            0
        ) as shared_length,
        if(shared_length > {{ longest // 2 }}, shared_length - {{ lead_in }}, 0) as skipped
    from texts
)

select
    kind, kind_cases, case_id, slice, baseline_score, candidate_score, skipped,
    baseline_turns, candidate_turns, baseline_tool_calls, candidate_tool_calls,
    {% for text, start in [('input', '0'), ('expected', '0'), ('baseline_output', 'skipped'), ('candidate_output', 'skipped'),
        ('baseline_reason', '0'), ('candidate_reason', '0')] %}
    substring({{ text }}, {{ start }} + 1, {{ longest }}) as {{ text }},
    greatest(length({{ text }}) - {{ start }} - {{ longest }}, 0) as {{ text }}_cut,
    {% endfor %}
    turn, position, note_status, left(note, {{ longest }}) as note
from {{ ref('_queue', kind=none, where=none, new=false, sample=review_rows) }}
join measured using (case_id)
order by position
