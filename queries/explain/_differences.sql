/*
help = "What the search reads: each case's delta, beside what each arm and repeat says of the case. With `using`, a query hands in its own, and each `comparison` is searched alone."
*/
select pairs.comparison, pairs.case_key, delta, stored.slice, task, stored.expected, stored.meta
from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
-- An arm that lacks a case says nothing of it, and the row of a call that failed may say only a part.
left join (
    select comparison, case_key, slice, task, expected, meta
    from {{ ref('_repeats') }} as repeats
    join (
        select comparison, baseline_key as series_key from {{ ref('_comparisons') }}
        union all
        select comparison, candidate_key from {{ ref('_comparisons') }}
    ) as arms on arms.series_key = repeats.series_key
    {% if missing == 'zero' %}
    qualify score is not null or (meta is not null and count(score) over (partition by comparison, case_key) = 0)
    {% else %}
    where score is not null
    {% endif %}
) as stored on stored.comparison = pairs.comparison and stored.case_key = pairs.case_key
where delta is not null
