/*
help = "A list that sets each arm against one that has the cases most others have. That is enough to find any that do not pair."
*/
select
    series_key, arm, dataset, metric, usage, row_count, true as must_be_sound,
    first(arm) over (partition by dataset order by arms_alike desc, arm) as baseline,
    nullif(arm, baseline) as candidate,
    count(*) over (partition by dataset) as arms,
    min(series_key) over (partition by dataset) as dataset_key
from (select *, count(*) over (partition by dataset, fingerprint, row_count) as arms_alike from {{ ref('_board_entries') }} where chosen)
