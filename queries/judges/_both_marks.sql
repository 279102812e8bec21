/*
help = "The judge's rows and people's, each with its `role`."
*/
select 'judge' as role, * from {{ ref('_marks', using={'_requested': '_judge_series'}, metric=none) }}
union all
select 'human', * from {{ ref('_marks', using={'_requested': '_human_series'}, metric=none) }}
