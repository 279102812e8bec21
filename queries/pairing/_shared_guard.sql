/*
help = "Refuses arms that share no dataset and metric, and says what each has."
*/
{% from 'words.jinja' import listed, quoted %}
{% if hints('_shared_hints').some %}
select null as refusal
{% else %}
with offers as (
    select arm, {{ listed("metric || ' on ' || dataset", 'dataset, metric') }} as offer
    from {{ ref('_measures', metric=none, dataset=none) }}
    where arm in ({{ baseline }}, {{ candidate }})
    group by arm
)

select concat(
    {{ quoted(baseline) }}, ' and ', {{ quoted(candidate) }}, ' share no results',
    ' for the metric ' || {{ quoted(metric) }}, ' on the dataset ' || {{ quoted(dataset) }}, ': ',
    string_agg({{ quoted('arm') }} || ' has ' || offer, '; ' order by arm),
    '. Name a --metric and --dataset that both have, or ingest them under the same names.'
) as refusal
from offers
having not exists (from {{ ref('_shared') }})
{% endif %}
