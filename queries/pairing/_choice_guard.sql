/*
help = "Refuses to guess among several shared datasets or metrics."
*/
{% from 'words.jinja' import listed, quoted %}
{% if hints('_shared_hints').exactly_one %}
select null as refusal
{% else %}
select concat(
    {{ quoted(baseline) }}, ' and ', {{ quoted(candidate) }}, ' share more than one dataset or metric. Choose from: ',
    {{ listed("concat_ws(' ', '--dataset', dataset, '--metric', metric)", 'dataset, metric', 12) }},
    '. `evalsql run overview` shows them all.'
) as refusal
from {{ ref('_shared') }}
having count(*) > 1
{% endif %}
