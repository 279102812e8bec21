/*
help = "One arm's confusion matrix at a cutoff, with precision, recall and F1 pooled over its cases."
guards = ["_unclassifiable"]
*/
{% macro cases_where(condition) %}coalesce(sum(cases) filter (where {{ condition }}), 0)::bigint{% endmacro %}
with cells as (
    select
        dataset, metric,
        {{ cases_where('predicted and actual') }} as tp,
        {{ cases_where('predicted and not actual') }} as fp,
        {{ cases_where('not predicted and actual') }} as fn,
        {{ cases_where('not predicted and not actual') }} as tn,
        {{ cases_where('predicted is null') }} as dropped
    from {{ ref('_confusion') }}
    group by dataset, metric
)

select
    tp, fp, fn, tn,
    tp / nullif(tp + fp, 0) as "precision",
    tp / nullif(tp + fn, 0) as recall,
    2 * tp / nullif(2 * tp + fp + fn, 0) as f1,
    fp / nullif(fp + tn, 0) as false_positive_rate,
    tp + fp + fn + tn as cases, dropped, {{ cutoff }} as cutoff, {{ arm }} as arm, dataset, metric,
    nullif(concat_ws(' ',
        if(tp + fp = 0, 'No case reaches the cutoff.', null),
        if(tp + fn = 0, 'No case is labelled positive.', null),
        if(fp + tn = 0, 'No case is labelled negative.', null)
    ), '') as reason
from cells
order by dataset, metric
