/*
help = "One metric's score on each row of the listed arms, as a pass or a fail under --pass-at."
materialize = true

[params]
pass_at = { type = "float", required = false, help = "Read a graded score as 1 if it is at least this, else as 0. A metric of only 0 and 1 is left as it is." }
*/
with marks as materialized (
    select series_key, case_key, case_id, score, coalesce(case_label(slice, meta, 'labelled_repeat'), cast(repeat as varchar)) as repeat
    from {{ ref('_scored_repeats') }}
)

select
    candidate as arm, dataset, metric, gain_sign, case_key, case_id, repeat,
    {{ 'if(bool_and(score in (0, 1)) over (), score, (score >= %s)::double)' % pass_at if pass_at else 'score' }} as score
from marks
join {{ ref('_comparisons') }} on candidate_key = series_key
