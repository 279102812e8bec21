/*
help = "Whether the dataset and metric can be inferred, and whether the arms have the same ones."
*/
select
    count(*) = 1 as exactly_one,
    count(*) > 1 as several,
    count(*) > 0 and 2 * count(*) >= (
        select count(*) from {{ ref('_measures') }} where arm in ({{ baseline }}, {{ candidate }})
    ) as all_shared
from {{ ref('_shared') }}
