/*
help = "How many outputs changed, among the cases where both arms scored 1, both scored 0, and in all."
materialize = true
*/
select
    count(*) filter (where baseline_score = 1 and candidate_score = 1) as both_one_changed,
    count(*) filter (where baseline_score = 0 and candidate_score = 0) as both_zero_changed,
    count(*) as outputs_changed
from {{ ref('_sound_pairs') }}
where output_changed
