/*
help = "A sample of the queue for each way in which a page's metrics are defined."
materialize = true
split = { order = "turn" }
*/
select * from {{ ref('_queue', using={'_thresholds': '_sound_thresholds'}, kind=none, new=false) }}
