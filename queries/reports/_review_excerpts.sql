/*
help = "The cases of a page. A long text keeps its beginning and its ending; outputs that begin alike start shortly before they part."
batches = "_page_queue"

[params]
review_rows = { type = "int", default = 2000, min = 0, max = 20000, help = "The most cases that the HTML page holds." }
texts = { type = "bool", default = true, help = "With inputs and outputs." }
*/
{% set longest, ending, lead_in = 3000, 500, 300 %}
{% if texts %}
{% set starts = {'input': '0', 'expected': '0', 'baseline_output': 'skipped', 'candidate_output': 'skipped', 'baseline_reason': '0', 'candidate_reason': '0'} %}
with texts as materialized (
    select * from {{ ref('_queue_texts', using={'_queue': '_page_queue'}, sample=review_rows) }}
),

measured as (
    select
        *,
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
    * exclude ({{ starts | join(', ') }}, note),
    {% for text, start in starts.items() %}
    greatest(length({{ text }}) - {{ start }} - {{ longest }}, 0) as {{ text }}_cut,
    substring({{ text }}, {{ start }} + 1, if({{ text }}_cut > 0, {{ longest - ending }}, {{ longest }})) as {{ text }},
    if({{ text }}_cut > 0, right(measured.{{ text }}, {{ ending }}), null) as {{ text }}_ending,
    {% endfor %}
    left(note, {{ longest }}) as note
from measured
{% else %}
select * replace (null::varchar as note) from {{ ref('_page_queue', sample=review_rows) }}
{% endif %}
order by position
