/*
help = "What the search reads: each case's delta, beside what each arm and repeat says of the case. With `using`, a query hands in its own, and each `comparison` is searched alone."
*/
select pairs.comparison, pairs.case_key, delta, stored.slice, task, stored.expected, stored.meta
from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
join (
    select comparison, baseline_key as series_key from {{ ref('_comparisons') }}
    union all
    select comparison, candidate_key from {{ ref('_comparisons') }}
) as arms on arms.comparison = pairs.comparison
-- The row of a call that failed may say nothing of its case.
left join (select * from {{ ref('_repeats') }} where score is not null or meta is not null) as stored
    on stored.series_key = arms.series_key and stored.case_key = pairs.case_key
where delta is not null
