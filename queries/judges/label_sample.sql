/*
help = """
A repeatable random sample of outputs to label, with nothing of what the judge said. Save it with -o sheet.csv, fill in
`score`, and give the file to `ingest`."""
materialize = true
refusals = ["_unfit_sheet"]

[params]
baseline = { required = false, help = "One of two arms whose outputs are labelled on the same cases." }
candidate = { required = false, help = "The other." }
arm = { required = false, help = "One arm to label. With no arm named, all are." }
dataset = { required = false, help = "Only this dataset. Default: all of them." }
judge = { required = false, names = "metric", help = "Sample the cases that have this metric. Default: any." }
human = { default = "human", help = "The metric that the labels will be stored as." }
size = { type = "int", default = 100, min = 1, help = "How many cases to draw from each dataset. A larger sample starts with the smaller one." }
seed = { type = "int", default = 0, help = "Another seed draws another sample." }
*/
{% set named = [baseline, candidate, arm] | select | list %}
{% set salt = "cast(%s as varchar), ':'" % seed %}
with judged as (
    select arm, dataset, metric, case_id, repeat, input, expected, output
    from results
    where metric <> {{ human }} and score is not null
        {% if named %}
        and arm in ({% for name in named %}{{ name }}{{ '' if loop.last else ', ' }}{% endfor %})
        {% endif %}
        {% for column, wanted in [('dataset', dataset), ('metric', judge)] if wanted %}
        and {{ column }} = {{ wanted }}
        {% endfor %}
),

held as (
    select dataset, case_id, count(distinct arm) as arms from judged group by dataset, case_id
),

drawn as (
    select dataset, case_id, row_number() over (partition by dataset order by md5(concat({{ salt }}, case_id)), case_id) as place
    from held
    where arms = (select count(distinct arm) from judged)
    qualify place <= {{ size }}
),

-- Of a case's repeats, one is drawn. The arms come in a random order.
sampled as materialized (
    select arm, dataset, case_id, repeat, input, expected, output, place, md5(concat({{ salt }}, case_id, ':', arm)) as turn
    from judged
    join drawn using (dataset, case_id)
    qualify row_number() over (
        partition by arm, dataset, case_id order by md5(concat({{ salt }}, case_id, ':', cast(repeat as varchar))), output is null, metric
    ) = 1
)

select
    -- Excel's cells hold 32,767 characters, and it spills the rest into new rows.
    {% for column in ['input', 'expected', 'output'] %}
    if(length({{ column }}) > 30000, left({{ column }}, 30000) || ' [cut short]', {{ column }}) as {{ column }},
    {% endfor %}
    null::double as score, null::varchar as note, case_id, arm, dataset, {{ human }} as metric, repeat,
    -- Spreadsheets turn 007 into 7 and 1-2 into a date. They leave this alone, and `ingest` goes by it.
    'k' || to_base64(encode(json_array(arm, dataset, case_id, repeat)::varchar)) as evalsql_key
from sampled
order by dataset, place, turn
