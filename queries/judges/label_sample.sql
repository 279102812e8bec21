/*
help = """
A repeatable random sample of outputs to label, with nothing of what the judge said. Save it with -o sheet.csv, fill in
`score`, and give the file to `ingest`."""
*/
select
    -- Excel's cells hold 32,767 characters, and it spills the rest into new rows.
    {% for column in ['input', 'expected', 'output'] %}
    if(length({{ column }}) > 30000, left({{ column }}, 30000) || ' [cut short]', {{ column }}) as {{ column }},
    {% endfor %}
    null::double as score, null::varchar as note, case_id, arm, dataset, {{ human }} as metric, repeat,
    -- Spreadsheets turn 007 into 7 and 1-2 into a date. They leave this alone, and `ingest` goes by it.
    'k' || to_base64(encode(json_array(arm, dataset, case_id, repeat)::varchar)) as evalsql_key
from {{ ref('_sampled_rows') }}
order by dataset, place, turn
