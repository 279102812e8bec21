/*
help = "What `log --arm` takes from stored results: a row for each metric."
*/
select
    arm, dataset, metric, score, se, cases, unscored_repeats,
    if(method = 'wilson', 'binary', 'graded') as scoring,
    coalesce(declared_direction, if(is_expense(metric), 'lower', null)) as direction
from {{ ref('summary', slice=none, reduce='mean') }}
join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} using (dataset, metric)
where candidate = arm
order by metric
