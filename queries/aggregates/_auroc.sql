/*
help = "The area under the ROC curve of the scores against the expected labels, with DeLong's standard error."
materialize = true
guards = ["_unlabelled"]

[params]
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
{% if resolved.aggregate == 'auroc' %}
{% set sides = ['baseline', 'candidate'] if resolved.is_paired else ['candidate'] %}
{# With one comparison there is no partition, and all threads share the sort. #}
{% set apart = ['comparison', 'label'] if by or resolved.comparisons != 1 else [] %}
with labelled as materialized (
    select comparison, label, is_positive(expected, {{ positive }}) as is_hit{% for side in sides %}, {{ side }}_score{% endfor %}
    from {{ ref('_aggregated_cases', cluster=none) }}
),

sizes as (
    select comparison, label, is_hit, count(*) as alike, (sum(count(*)) over (partition by comparison, label))::bigint as cases
    from labelled
    group by comparison, label, is_hit
),

-- A case's midrank among all, less that in its class, counts the other class's cases below it, with ties as a half.
-- That as a share is its placement. A negative's is the complement, which has the same variance.
placements as (
    select
        comparison, label, is_hit,
        {% for side in sides %}
        (rank() over {{ side }}_all + round(cume_dist() over {{ side }}_all * cases)
            - rank() over {{ side }}_class - round(cume_dist() over {{ side }}_class * alike)) / 2 / (cases - alike) as {{ side }}_placement,
        {% endfor %}
    from (
        select labelled.*, alike, cases
        from labelled
        join sizes on sizes.comparison = labelled.comparison and sizes.label is not distinct from labelled.label and sizes.is_hit = labelled.is_hit
    )
    window
        {% for side in sides %}
        {{ side }}_all as ({{ 'partition by ' if apart else '' }}{{ apart | join(', ') }} order by {{ side }}_score),
        {{ side }}_class as (partition by {{ (apart + ['is_hit']) | join(', ') }} order by {{ side }}_score){{ '' if loop.last else ',' }}
        {% endfor %}
),

classes as materialized (
    select
        comparison, label, is_hit, count(*) as cases, favg(before) as baseline_score, favg(after) as candidate_score,
        fsum(after - before) as total, fsum((after - before) * (after - before)) as squares,
        max(after - before) - min(after - before) as spread, count(if(after <> before, 1, null)) as differing
    from (select *, {{ 'baseline_placement' if resolved.is_paired else '0e0' }} as before, candidate_placement as after from placements)
    group by comparison, label, is_hit
)

select
    comparison, label as slice, finite(min(baseline_score) filter (where is_hit)) as baseline_score,
    finite(min(candidate_score) filter (where is_hit)) as candidate_score,
    if(count(*) = 2, sqrt(fsum(variance)), null) as se,
    satterthwaite(variance, cases - 1) as df,
    sum(differing)::bigint as differing, null::bigint as clusters,
    if(count(*) < 2 or min(cases) < 5, 'AUROC needs at least 5 cases of each label.', null) as reason
from (select *, if(spread <= 1e-12, 0, standard_error(cases, total, squares, spread) ^ 2) as variance from classes)
group by comparison, label
{% endif %}
