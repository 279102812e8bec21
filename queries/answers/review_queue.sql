/*
help = "The cases to read, with both outputs: regressions first, then improvements, then answers that changed but scored the same."
accepts = "delta"
batches = "_queue"
*/
with texts as not materialized (
    {% if resolved.repeated %}
    select
        series_key, case_key, min(input) as input, min(expected) as expected,
        string_agg(output, chr(10) || '---' || chr(10) order by repeat) as output
    from {{ ref('_repeats') }} as stored
    semi join {{ ref('_queue') }} as queue using (case_key)
    group by series_key, case_key
    {% else %}
    select series_key, case_key, input, expected, output
    from {{ ref('_repeats') }} as stored
    semi join {{ ref('_queue') }} as queue using (case_key)
    {% endif %}
)

select
    kind, case_id, slice, coalesce(after.input, before.input) as input, coalesce(after.expected, before.expected) as expected,
    before.output as baseline_output, after.output as candidate_output, baseline_score, candidate_score
from {{ ref('_queue') }} as queue
left join (select * from texts where series_key in (select baseline_key from {{ ref('_comparisons') }})) as before using (case_key)
left join (select * from texts where series_key in (select candidate_key from {{ ref('_comparisons') }})) as after using (case_key)
order by position
