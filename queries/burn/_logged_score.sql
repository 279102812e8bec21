/*
help = "What `log --arm` takes from stored results: the arm's row of `summary`, with an error that allows for clusters."
split = { list = "_each_arm", order = "metric" }
*/
{% if cluster and resolved.aggregate == 'mean' %}
with clusters as materialized (
    select series_key, count(*) as cases, fsum(case_score) as total, count(cluster) as labelled
    from {{ ref('_case_scores', using={'_requested': '_each_arm'}, missing='drop', by=none) }}
    where case_score is not null
    group by series_key, cluster
),

errors as (
    select metric, if(sum(labelled) = sum(cases), _cluster_error(total - cases * score, cases), null) as se
    from (select *, fsum(total) over same / sum(cases) over same as score from clusters window same as (partition by series_key))
    join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} on candidate_key = series_key
    group by metric
)

{% endif %}
select
    metric, cases, score, unscored_repeats, direction, direction_from,
    {% if cluster and resolved.aggregate == 'mean' %}
    (select se from errors where errors.metric = summary.metric) as se,
    {% else %}
    {{ 'null::double' if cluster or resolved.over_repeats else 'se' }} as se,
    {% endif %}
    {% if resolved.aggregate == 'mean' %}
    if(method = 'wilson', 'binary', 'graded') as scoring
    {% else %}
    if(exists (from {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} where rows_are_binary and not repeated), 'binary', 'graded') as scoring
    {% endif %}
from {{ ref('summary', by=none) }} as summary
