/*
help = "The rows of `_queue`, each with its input, both outputs and the reasons for their scores."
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
    {% if resolved.comparisons > 1 %}
    semi join (select case_key, unnest([baseline_key, candidate_key]) as series_key from {{ ref('_queue') }}) as sides using (series_key, case_key)
    {% endif %}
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
    queue.*, coalesce(after.input, before.input) as input, coalesce(after.expected, before.expected) as expected,
    before.output as baseline_output, after.output as candidate_output,
    before.reason as baseline_reason, after.reason as candidate_reason,
    before.turns as baseline_turns, after.turns as candidate_turns,
    before.tool_calls as baseline_tool_calls, after.tool_calls as candidate_tool_calls
from {{ ref('_queue') }} as queue
{% for side, name in [('baseline', 'before'), ('candidate', 'after')] %}
left join (select * from texts where series_key in (select {{ side }}_key from {{ ref('_comparisons') }})) as {{ name }}
    on {{ name }}.series_key = queue.{{ side }}_key and {{ name }}.case_key = queue.case_key
{% endfor %}
