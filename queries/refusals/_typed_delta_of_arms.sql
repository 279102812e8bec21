/*
help = "Like `_typed_delta`, for a query that ranks arms. A percentage is of the baseline's score, or with none, of the best."
materialize = true

[params]
number = { type = "float", default = 0, help = "The number as typed." }
unit = { type = "choice", choices = ["bare", "pt", "%"], default = "bare", help = "What followed it." }
flag = { default = "", help = "The option that it was given to." }
baseline = { required = false, help = "The arm to compare against." }
*/
with scores as (
    select
        metric, if(bool_and(scale = min_scale), min_scale, 'own') as scale, max(span) as span,
        coalesce(min(score) filter (where arm = {{ baseline }}), arg_max(score, if(direction = 'lower', -score, score))) as baseline_score,
        max(abs(score)) as size, (select max(largest) from {{ ref('_metrics') }}) as largest
    from (select *, min(scale) over (partition by metric) as min_scale from {{ ref('summary', by=none, arm=none) }})
    group by metric, min_scale
)

from typed_delta(scores, {{ number }}, {{ unit }}, {{ flag }})
