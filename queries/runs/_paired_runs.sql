/*
help = "Like `_paired_repeats`, with each run of a baseline such as NAME@last7 as a repeat, and the candidate as one."
*/
with past as materialized (
    select
        comparison, case_key, {{ 'label, ' if by else '' }}delta, (count(*) over (partition by comparison, case_key))::double as baseline_repeats,
        1e0 as candidate_repeats, case_score - baseline_score as deviation
    from {{ ref('_case_pairs', cluster=none) }} as pairs
    join (select comparison, case_key, case_score from {{ ref('_past_scores', by=none, cluster=none) }}) as past using (comparison, case_key)
    where delta is not null and case_score is not null
)

select *, false as is_candidate from past
union all
select distinct * replace (0e0 as deviation), true from past
