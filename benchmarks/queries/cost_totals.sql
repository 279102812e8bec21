/*
help = "The interval behind `cost_weighted`'s total, per case, for every shared metric."
*/
select ci_low, ci_high from {{ ref('_weighted_intervals', using={'_requested': '_all_shared'}) }}
