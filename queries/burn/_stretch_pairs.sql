/*
help = "The stored arms at the two ends of each stretch, compared by their metric's definition."
materialize = true
split = { list = "_stretch_list", order = "dataset, metric, baseline, candidate" }
*/
select * from {{ ref('_paired_scores', using={'_requested': '_stretch_list'}, slice=none) }}
