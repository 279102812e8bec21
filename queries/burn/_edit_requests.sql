/*
help = "Requests the comparison of each failure-driven variant with its parent."
*/
select distinct baseline, candidate, dataset, metric, true as must_be_sound from {{ ref('_edits') }}
