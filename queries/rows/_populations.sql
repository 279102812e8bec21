/*
help = "A digest of the ids and input digests of each listed arm's cases, whatever their order, scores or repeats."
materialize = true
*/
-- Arms with one fingerprint hold the same cases, so one of them will do.
with twins as materialized (
    select candidate_key, min(candidate_key) over (partition by coalesce(fingerprint, candidate_key::varchar)) as series_key
    from (select distinct candidate_key from {{ ref('_comparisons') }})
    join {{ ref('_metrics', dataset=none) }} on series_key = candidate_key
),

digests as (
    select series_key, case_id, md5(concat(length(case_id), ':', case_id, coalesce(input_digest, ''))) as digest
    from (
        select {{ 'distinct' if resolved.repeated else '' }} series_key, case_id, input_digest
        from {{ ref('_repeats') }}
        where series_key in (select series_key from twins)
    ) as cases
),

populations as materialized (
    select
        series_key,
        -- Adding the cases' digests up is as blind to order as sorting them, and takes no memory.
        sha256(concat(
            {% for start in [1, 16] %}
            sum(cast(cast('0x' || substr(digest, {{ start }}, 15) as bigint) as decimal(28, 0))), ':',
            {% endfor %}
            count(*)
        )) as population,
        count({{ 'distinct case_id' if resolved.repeated else '*' }}) as cases
    from digests
    group by series_key
)

select candidate_key as series_key, population, cases from twins join populations using (series_key)
