/*
help = "How many outputs changed: where both arms scored 1, where both scored 0, and in all. No row without one output per case."
materialize = true
*/
{% if resolved.has_outputs %}
with changes as materialized (
    select
        comparison,
        count(*) filter (where output_changed and baseline_score = 1 and candidate_score = 1) as both_one_changed,
        count(*) filter (where output_changed and baseline_score = 0 and candidate_score = 0) as both_zero_changed,
        count(*) filter (where output_changed) as outputs_changed,
        count(*) filter (where not output_changed and not has_output and delta <> 0) as moved_without_output
    from {{ ref('_case_pairs', by=none, cluster=none) }}
    where delta is not null
    group by comparison
)

select dataset, metric, both_one_changed, both_zero_changed, outputs_changed, moved_without_output
from changes
join {{ ref('_comparisons') }} using (comparison)
where has_outputs and not repeated
{% else %}
select '' as dataset, '' as metric, 0::bigint as both_one_changed, 0::bigint as both_zero_changed, 0::bigint as outputs_changed,
    0::bigint as moved_without_output
where false
{% endif %}
