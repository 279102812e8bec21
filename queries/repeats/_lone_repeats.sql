/*
help = "The series whose scores all come from one repeat."
materialize = true
*/
select series_key from {{ ref('_scored_repeats') }} where score is not null group by series_key having min(repeat) = max(repeat)
