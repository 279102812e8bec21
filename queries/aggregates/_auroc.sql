/*
help = "The area under the ROC curve of the scores against the expected labels, with DeLong's standard error."
materialize = true
guards = ["_unlabelled"]

[params]
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
{% if resolved.aggregate == 'auroc' %}
{% set sides = ['baseline', 'candidate'] if resolved.is_paired else ['candidate'] %}
with labelled as materialized (
    select comparison, label, is_positive(expected, {{ positive }}) as is_hit, {% for side in sides %}{{ side }}_score, {% endfor %}count(*) as copies
    from {{ ref('_aggregated_cases', cluster=none) }}
    group by all
),

{% for side in sides %}
-- A positive's placement is the share of negatives that score below it, and a negative's the share of positives above.
{{ side }}_placements as (
    select
        comparison, label, {{ side }}_score,
        (sum(negatives) over up_to - negatives / 2) / sum(negatives) over whole as if_positive,
        1 - (sum(positives) over up_to - positives / 2) / sum(positives) over whole as if_negative
    from (
        select comparison, label, {{ side }}_score,
            sum(if(is_hit, copies, 0))::double as positives, sum(if(is_hit, 0, copies))::double as negatives
        from labelled
        group by all
    )
    window whole as (partition by comparison, label),
        up_to as (partition by comparison, label order by {{ side }}_score rows unbounded preceding)
),

{% endfor %}
classes as materialized (
    select
        comparison, label, is_hit, sum(copies)::bigint as cases,
        fsum(copies * before) / sum(copies) as baseline_score, fsum(copies * after) / sum(copies) as candidate_score,
        fsum(copies * (after - before)) as total, fsum(copies * (after - before) ^ 2) as squares,
        max(after - before) - min(after - before) as spread, sum(if(abs(after - before) > 1e-12, copies, 0)) as differing
    from (
        select
            labelled.comparison, labelled.label, is_hit, copies,
            {{ 'if(is_hit, baseline.if_positive, baseline.if_negative)' if resolved.is_paired else '0e0' }} as before,
            if(is_hit, candidate.if_positive, candidate.if_negative) as after
        from labelled
        {% for side in sides %}
        join {{ side }}_placements as {{ side }} on {{ side }}.comparison = labelled.comparison
            and {{ side }}.label is not distinct from labelled.label and {{ side }}.{{ side }}_score = labelled.{{ side }}_score
        {% endfor %}
    )
    group by all
)

select
    comparison, label as slice, finite(min(baseline_score) filter (where is_hit)) as baseline_score,
    finite(min(candidate_score) filter (where is_hit)) as candidate_score,
    if(count(*) = 2, sqrt(fsum(variance)), null) as se,
    fsum(variance) ^ 2 / nullif(fsum(variance ^ 2 / (cases - 1)), 0) as df,
    sum(differing)::bigint as differing, null::bigint as clusters,
    if(count(*) < 2 or min(cases) < 5, 'AUROC needs at least 5 cases of each label.', null) as reason
from (select *, if(spread <= 1e-12, 0, standard_error(cases, total, squares, spread) ^ 2) as variance from classes)
group by comparison, label
{% endif %}
