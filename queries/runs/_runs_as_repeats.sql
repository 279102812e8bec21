/*
help = "The runs of a baseline such as NAME@last7, in the shape of one arm's repeats."
*/
select baseline_key as series_key, case_key, slice, case_score as score
from {{ ref('_past_scores', by=none, cluster=none) }}
join {{ ref('_comparisons') }} using (comparison)
