/*
help = "The stored rows, with what the analyst's tables say of each case as more keys of `meta`. No row is lost or doubled."
refusals = ["_unjoined_cases"]
*/
select stored.* replace (
    {{ 'json_merge_patch(' * definitions.lookups | length }}coalesce(stored.meta, '{}')
    {% for lookup in definitions.lookups %}
    , coalesce(lookup_{{ loop.index }}.patch, '{}'))
    {% endfor %}
    as meta
)
from {{ ref('_repeats') }} as stored
left join (
    select own_series, min(arm) as own_arm, min(dataset) as own_dataset, min(metric) as own_metric
    from (
        select {{ 'unnest(past_keys) as own_series, unnest(past_runs)' if resolved.pools_runs else 'baseline_key as own_series, baseline' }} as arm, dataset, metric from {{ ref('_comparisons') }}
        union all
        select candidate_key, candidate, dataset, metric from {{ ref('_comparisons') }}
    ) as sides
    group by own_series
) as names on own_series = stored.series_key
{% for lookup in definitions.lookups %}
{% set place = loop.index %}
left join (select * from {{ ref('_lookup_rows') }} where place = {{ place }}) as lookup_{{ place }} on true
    {% for key in lookup.case_keys %}
    and lookup_{{ place }}.key_{{ loop.index }} is not distinct from {{ key }}
    {% endfor %}
{% endfor %}
