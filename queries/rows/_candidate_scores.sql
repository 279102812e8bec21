/*
help = "The candidate's side of the join."
*/
select {{ 'baseline_key' if resolved.holds_baselines_once else 'comparison' }} as pairing, comparison, largest, scores.*
{% if resolved.keys %}
-- Every row matches. `left` tells the planner so, and it then holds the narrower baseline in memory.
from {{ ref('_case_scores') }} as scores left join {{ ref('_comparisons') }} as comparisons on series_key = candidate_key
where series_key in {{ resolved.candidate_keys }}
{% else %}
from {{ ref('_case_scores') }} as scores join {{ ref('_comparisons') }} as comparisons on series_key = candidate_key
{% endif %}
{% if resolved.holds_baselines_once and not resolved.same_cases %}

union all

-- Candidates that share a baseline get a blank row for each of its cases that they lack. They can then stream past one
-- copy of it, where a full join would hold a copy for each.
select baseline_key, comparison, largest, blank.* replace (holders.case_key as case_key)
from (
    select case_key, list(series_key) as holder_keys
    from {{ ref('_case_scores') }}
    group by case_key
    having count(*) < {{ resolved.series }}
) as holders
cross join {{ ref('_comparisons') }} as comparisons
left join (select * from {{ ref('_case_scores') }} where false) as blank on true
where list_contains(holder_keys, baseline_key) and not list_contains(holder_keys, candidate_key)
{% endif %}
