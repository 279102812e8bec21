/*
help = "The candidate's cases whose mean over their repeats is below --min-case-score."
materialize = true

[params]
min_case_score = { type = "float", required = false, help = "Each case of the candidate scores at least this, as the mean of its repeats; else fail." }
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with ranked as materialized (
    select
        comparison, case_id, case_score,
        coalesce(not _at_least(case_score, {{ min_case_score }}), false) as is_below,
        sum(if(not _at_least(case_score, {{ min_case_score }}), 1, 0)) over (partition by comparison) as cases_below,
        sum(if(case_score is null, 1, 0)) over (partition by comparison) as cases_unknown,
        row_number() over (partition by comparison order by case_score nulls last, case_id) as place
    from {{ ref('_candidate_scores', reduce='mean', by=none, cluster=none) }}
    where series_key is not null{% if slice %} and slice = {{ slice }}{% endif %}

    qualify place <= 5
)

select
    comparison, max(cases_below)::bigint as cases_below, max(cases_unknown)::bigint as cases_unknown, min(case_score) as lowest_case,
    string_agg(case_id, ', ' order by place) filter (where is_below) as ids_below
from ranked
group by comparison
