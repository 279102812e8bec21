/*
help = "A digest of the ids and input digests of each wanted measure's cases, whatever their order, scores or repeats."
materialize = true
*/
{% set known = hints('_scan_hints') %}
with cases as (
    select {{ '' if known.no_repeats else 'distinct' }} measure_key, case_id, input_digest
    from _results
    join (select measure_key, unnest(series_keys) as wanted_key from {{ ref('_wanted') }}) as wanted on wanted_key = series_key
    {% if known.series_keys %}
    where list_contains({{ known.series_keys }}, series_key)
    {% endif %}
),

digests as (
    select measure_key, case_id, md5(concat(length(case_id), ':', case_id, coalesce(input_digest, ''))) as digest
    from cases
)

select
    measure_key,
    -- Adding the cases' digests up is as blind to order as sorting them, and takes no memory.
    sha256(concat(
        {% for start in [1, 16] %}
        sum(cast(cast('0x' || substr(digest, {{ start }}, 15) as bigint) as decimal(28, 0))), ':',
        {% endfor %}
        count(*)
    )) as population,
    count({{ '*' if known.no_repeats else 'distinct case_id' }}) as cases
from digests
group by measure_key
