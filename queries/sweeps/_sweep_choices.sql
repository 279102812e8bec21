/*
help = "The datasets and metrics that the arms could be ranked on. One is `chosen` if it is the only one, or the only one that all have."
materialize = true

[params]
confirm = { required = false, names = "dataset", help = "The dataset that confirms the winner in `report sweep`. Arms are never ranked on it." }
*/
with held as (
    select arm, dataset, metric
    from {{ ref('_metrics') }}
    where (arm in (from {{ ref('_sweep_members') }}) or arm = {{ baseline }}) and dataset is distinct from {{ confirm }}
    window measure as (partition by dataset, metric)
    qualify count(*) over measure > 1 {{ 'and bool_or(arm = %s) over measure' % baseline if baseline else '' }}
),

choices as (
    select dataset, metric, count(*) as arms, count(*) = (select count(distinct arm) from held) as held_by_all
    from held
    group by dataset, metric
)

select dataset, metric, arms, held_by_all and count(*) filter (where held_by_all) over () = 1 as chosen
from choices
