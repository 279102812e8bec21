/*
help = "The metric on each side of an audit: the one the arms share or, if they share none, each arm's only one."
materialize = true

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
*/
with held as (
    select metrics.*, side, count(*) over (partition by dataset, metric) = 2 as is_shared
    from (values ('baseline', {{ baseline }}), ('candidate', {{ candidate }})) as sides (side, arm)
    join {{ ref('_metrics') }} as metrics using (arm)
)

select *, null::varchar as baseline, arm as candidate, true as must_be_sound
from held
qualify is_shared or (not bool_or(is_shared) over () and count(*) over (partition by side) = 1)
