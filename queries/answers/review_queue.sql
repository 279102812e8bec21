/*
help = "The cases to read, with both outputs and the reasons for their scores: regressions first, then improvements, then answers that changed but scored the same."
accepts = "delta"
batches = "_queue"
hide_empty = [
    "baseline_reason", "candidate_reason", "baseline_turns", "candidate_turns", "baseline_tool_calls", "candidate_tool_calls",
    "note_status", "note",
]
guards = ["_left_out_as_old"]
*/
with explained as not materialized (
    select
        series_key, case_key, repeat, input,
        _with_option(expected, json_extract_string(meta, '$.expected_option')) as expected,
        _with_option(output, json_extract_string(meta, '$.output_option')) as output,
        nullif(json_extract_string(meta, '$.reason'), '') as reason,
        _how_many(json_extract_string(meta, '$.turns')) as turns,
        _how_many(json_extract_string(meta, '$.tool_calls')) as tool_calls
    from {{ ref('_repeats') }} as stored
    semi join {{ ref('_queue') }} as queue using (case_key)
),

texts as not materialized (
    {% if resolved.repeated %}
    select
        series_key, case_key, min(input) as input, min(expected) as expected,
        string_agg(output, chr(10) || '---' || chr(10) order by repeat) as output,
        if(count(reason) > 0, string_agg(coalesce(reason, ''), chr(10) || '---' || chr(10) order by repeat), null) as reason,
        avg(turns) as turns, avg(tool_calls) as tool_calls
    from explained
    group by series_key, case_key
    {% else %}
    select * from explained
    {% endif %}
)

select
    kind, case_id, slice, coalesce(after.input, before.input) as input, coalesce(after.expected, before.expected) as expected,
    before.output as baseline_output, after.output as candidate_output, baseline_score, candidate_score,
    before.reason as baseline_reason, after.reason as candidate_reason,
    before.turns as baseline_turns, after.turns as candidate_turns,
    before.tool_calls as baseline_tool_calls, after.tool_calls as candidate_tool_calls, note_status, note
from {{ ref('_queue') }} as queue
left join (select * from texts where series_key in (select baseline_key from {{ ref('_comparisons') }})) as before using (case_key)
left join (select * from texts where series_key in (select candidate_key from {{ ref('_comparisons') }})) as after using (case_key)
order by position
