/*
help = "The candidate's cases whose mean over their repeats is below --min-case-score."
materialize = true

[params]
min_case_score = { type = "float", required = false, help = "Each case of the candidate scores at least this, as the mean of its repeats; else fail." }
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with below as materialized (
    select case_id, case_score, count(*) over () as cases, row_number() over (order by case_score, case_id) as place
    from {{ ref('_candidate_scores', reduce='mean', by=none, cluster=none) }}
    where case_score < {{ min_case_score }} - tolerance(abs({{ min_case_score }})){% if slice %} and slice = {{ slice }}{% endif %}
    qualify place <= 5
)

select coalesce(max(cases), 0) as cases, min(case_score) as lowest, string_agg(case_id, ', ' order by place) as worst from below
