/*
help = "Refuses AUROC where a case has no label, a label is of neither class, or a class has under 5 cases."

[params]
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
{% if resolved.aggregate == 'auroc' %}
with labels as materialized (
    select comparison, expected, count(*) as cases, bool_and(candidate_score in (0, 1)) as is_binary from {{ ref('_aggregated_cases', by=none, cluster=none) }} group by all
)

select 'Cannot compute the AUROC of ' || metric || ': ' || case
    when bool_and(is_binary) then 'its scores are all 0 or 1, which usually says whether a case was right. AUROC takes each case''s probability.'
    when bool_or(coalesce(trim(expected), '') = '')
        then 'some cases have no expected label. Read the labels with --map expected=COLUMN.'
    when bool_or(is_hit is null) then 'the label ' || quoted(min(expected) filter (where is_hit is null))
        || ' is neither 1 nor 0. Name the positive class with --positive LABEL.'
    when least(sum(if(is_hit, cases, 0)), sum(if(is_hit, 0, cases))) < 5 then format(
        'it has {} positive and {} negative cases, and needs 5 of each. The labels are {}.',
        sum(if(is_hit, cases, 0)), sum(if(is_hit, 0, cases)), listed(list(quoted(expected) order by expected)))
end as refusal
from (select *, is_positive(expected, {{ positive }}) as is_hit from labels)
join {{ ref('_comparisons') }} using (comparison)
group by comparison, metric
{% endif %}
