/*
help = "Every pair of arms on each dataset, by its metric's definition: both scores, their delta and its variance."
materialize = true
split = { list = "_board_arms", order = "dataset, arm, rival" }
*/
{% set is_mean = resolved.aggregate in ('mean', 'macro') and not resolved.over_repeats %}
select differences.*, described.* exclude (dataset)
from {{ ref('_board_datasets', using={'_requested': '_board_arms'}) }} as described
join {{ ref('_board_means', using={'_requested': '_board_arms'}) if is_mean else ref('_board_estimates', using={'_requested': '_board_arms'}) }}
    as differences using (dataset)
