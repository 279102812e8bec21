/*
help = "The cases to read, with both outputs and the reasons for their scores: regressions first, then improvements, then answers that changed but scored the same."
accepts = "delta"
batches = "_queue"
hide_empty = [
    "baseline_reason", "candidate_reason", "baseline_turns", "candidate_turns", "baseline_tool_calls", "candidate_tool_calls",
    "note_status", "note",
]
guards = ["_unknown_direction", "_unranked_cases", "_left_out_as_old"]
*/
select
    kind, case_id, slice, input, expected, baseline_output, candidate_output, baseline_score, candidate_score,
    baseline_reason, candidate_reason, baseline_turns, candidate_turns, baseline_tool_calls, candidate_tool_calls, note_status, note
    {% if by %}
    , label as groups
    {% endif %}
from {{ ref('_queue_texts') }}
order by position
