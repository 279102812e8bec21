/*
help = "Where many arms are paired with one baseline: each of the baseline's cases that a candidate lacks."
*/
with holders as (
    select case_key, list(measure_key) as measure_keys
    from {{ ref('_case_scores') }}
    group by case_key
    having count(*) < (select count(*) from {{ ref('_wanted') }})
)

select comparison, largest, case_key as wanted_key
from holders
cross join {{ ref('_comparisons') }} as comparisons
where list_contains(measure_keys, baseline_key) and not list_contains(measure_keys, candidate_key)
