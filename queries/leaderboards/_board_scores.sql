/*
help = "Each arm's score on each dataset, with the `scale` that it is shown in."
materialize = true
guards = ["_unfit_board"]
refusals = ["_mixed_board"]
*/
-- The pairs of each dataset's first arm hold every arm's score.
with pairs as (
    from {{ ref('_board_differences') }}
    semi join (select dataset, min(arm) as arm from {{ ref('_board_differences') }} group by dataset) using (dataset, arm)
),

sides as (
    from pairs
    union all
    select * replace (rival as arm, arm as rival, rival_score as score) from pairs
),

scores as (
    select * exclude (rival, rival_score, delta, df, all_equal, differing, net) from sides
    qualify row_number() over (partition by dataset, arm order by rival) = 1
)

select
    * exclude (variance),
    case
        when aggregate = 'auroc' then 'fraction'
        when range = '0,100' then 'percent'
        when formula is not null then scale_of(metric, unit, min(score) over same_dataset, max(score) over same_dataset)
        else scale_of(metric, unit, least(lowest, try_cast(split_part(range, ',', 1) as double)), greatest(highest, try_cast(split_part(range, ',', 2) as double)))
    end as scale
from scores
window same_dataset as (partition by dataset)
