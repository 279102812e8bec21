/*
help = "Like `_typed_delta`, for a sweep. A percentage is of the baseline's score, or with none, of the best arm's."
materialize = true

[params]
number = { type = "float", default = 0, help = "The number as typed." }
unit = { type = "choice", choices = ["bare", "pt", "%"], default = "bare", help = "What followed it." }
flag = { default = "", help = "The option that it was given to." }
baseline = { required = false, help = "The arm to compare against." }
*/
with scores as (
    select
        metric, if(min(scale) = max(scale), min(scale), 'own') as scale, if(count(span) = count(*), max(span), null) as span,
        {% if baseline %}
        arg_max(baseline_score, cases) as baseline_score,
        {% else %}
        if(min(direction) = 'lower', min(least(baseline_score, candidate_score)), max(greatest(baseline_score, candidate_score))) as baseline_score,
        {% endif %}
        max(greatest(abs(baseline_score), abs(candidate_score))) as size,
        (select max(largest) from {{ ref('_comparisons', using={'_requested': '_entrants'}) }}) as largest
    from {{ ref('delta', using={'_requested': '_entrants', '_graded_reruns': '_no_comparisons'}, candidate=none, threshold=none, step=none) }}
    group by metric
)

from typed_delta(scores, {{ number }}, {{ unit }}, {{ flag }})
