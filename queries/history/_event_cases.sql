/*
help = "The cases that changed for good at each event."
materialize = true
*/
select event, streaks.*
from {{ ref('_streaks') }} as streaks
join {{ ref('_events') }} as events using (series, way)
where events.run between earliest_cause and latest_cause and status <> 'flaky' and (status <> 'too recent' or events.delta is not null)
qualify row_number() over (partition by series, case_key, streaks.run order by abs(streaks.run - events.run), event) = 1
