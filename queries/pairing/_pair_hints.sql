/*
help = "What the comparisons allow the pairing to skip."
*/
select
    list_distinct(list(baseline_key) filter (where aligned)) as aligned_baselines,
    list_distinct(list(candidate_key) filter (where aligned)) as aligned_candidates,
    list_distinct(list(baseline_key) filter (where not aligned)) as other_baselines,
    list_distinct(list(candidate_key) filter (where not aligned)) as other_candidates,
    bool_and(aligned) as all_aligned,
    min(baseline_key) = max(baseline_key) as one_baseline,
    one_baseline and count(baseline_key) = count(*) and count(*) filter (where not aligned) > 4 as many_others,
    not bool_or(has_contracts) as no_contracts,
    not bool_or(has_outputs and not repeated) as no_outputs,
    bool_and(largest <= 1 or has_units or is_expense) as one_scale
from {{ ref('_comparisons') }}
