/*
help = "What `log --arm` takes from stored results: a row for each metric."
*/
select
    arm, dataset, metric, score, se, cases, unscored_repeats,
    if(method = 'wilson', 'binary', 'graded') as scoring,
    coalesce(direction, if(is_expense, 'lower', null)) as direction
from {{ ref('summary', slice=none, reduce='mean') }}
join {{ ref('_measures') }} using (arm, dataset, metric)
order by metric
