/*
help = "The holdout's cases among the ids that `log variant` was given."
*/
select case_id from {{ ref('_leaks', using={'_read_cases': '_typed_cases'}) }} order by case_id
