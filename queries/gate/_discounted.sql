/*
help = "The cases of each compared series that `ignore` discounts."
materialize = true

[params]
ignore = { type = "list", required = false, help = "Discount the cases whose latest note has one of these statuses, such as known." }
*/
select distinct unnest([baseline_key, candidate_key]{{ ' || past_keys' if definitions.runs.pool else '' }}) as series_key, case_id
from {{ ref('_comparisons') }} join {{ ref('_notes') }} using (dataset, metric)
where list_contains({{ ignore }}, note_status)
