/*
help = "The judge's rows and people's, each with its `role`."
*/
select 'judge' as role, * from {{ ref('_marks', using={'_requested': '_marked_series'}, role='judge', metric=none) }}
union all
select 'human', * from {{ ref('_marks', using={'_requested': '_marked_series'}, role='human', metric=none) }}
