/*
help = "Refuses arms that share no dataset and metric, and reports a metric that only one of them has."
*/
{% from 'words.jinja' import listed, quoted %}
{% set offer = listed("metric || ' on ' || dataset", 'dataset, metric') %}
{% if hints('_shared_hints').all_shared %}
select null as refusal
{% else %}
with offers as (
    select arm, {{ offer }} as offer
    from {{ ref('_measures', metric=none, dataset=none) }}
    where arm in ({{ baseline }}, {{ candidate }})
    group by arm
)

select
    concat(
        {{ quoted(baseline) }}, ' and ', {{ quoted(candidate) }}, ' share no results',
        ' for the metric ' || {{ quoted(metric) }}, ' on the dataset ' || {{ quoted(dataset) }}, ': ',
        string_agg({{ quoted('arm') }} || ' has ' || offer, '; ' order by arm),
        '. Name a --metric and --dataset that both have, or ingest them under the same names.'
    ) as refusal,
    null as note
from offers
having not exists (from {{ ref('_shared') }})

union all

-- A task that failed outright in one run shows up as a metric that it lacks.
select null, 'Only ' || {{ quoted('arm') }} || ' has ' || {{ offer }} || ', so that is not compared.'
from {{ ref('_measures') }}
anti join {{ ref('_shared') }} using (dataset, metric)
where arm in ({{ baseline }}, {{ candidate }}) and dataset in (select dataset from {{ ref('_shared') }})
group by arm
{% endif %}
