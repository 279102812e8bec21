/*
help = "A delta that was typed, in the metric's unit. Refuses points on a scale that has none, and a number past the range."
materialize = true

[params]
number = { type = "float", default = 0, help = "The number as typed." }
unit = { type = "choice", choices = ["bare", "pt", "%"], default = "bare", help = "What followed it." }
flag = { default = "", help = "The option that it was given to." }
*/
with scores as (
    -- A threshold does nothing to binary scores, so any number will do.
    select metric, scale, if(is_binary and {{ flag }} in ('--threshold', '--step'), null, coalesce(span, if(scale = 'fraction', 1, null))) as span, baseline_score, greatest(abs(baseline_score), abs(candidate_score)) as size, largest
    from {{ ref('delta') }}
    join (select baseline, candidate, dataset, metric, largest from {{ ref('_comparisons') }}) using (baseline, candidate, dataset, metric)
)

from typed_delta(scores, {{ number }}, {{ unit }}, {{ flag }})
