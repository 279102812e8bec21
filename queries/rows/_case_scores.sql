/*
help = "One score for each arm, metric and case."

[params]
reduce = { type = "choice", choices = ["mean", "median", "max", "min"], default = "mean", help = "How repeats become one score per case. max is pass@k and min is pass^k." }
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
by = { required = false, help = "Group by this meta key instead of by slice." }
cluster = { required = false, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw." }
*/
{% set score = 'coalesce(score, 0e0)' if missing == 'zero' else 'score' %}
{% set reducer = 'favg' if reduce == 'mean' else 'median' if reduce == 'median' else 'max' if reduce == 'max' else 'min' %}
{% set keys = {'label': by, 'cluster': cluster} %}
{% if resolved.repeated %}
select series_key, case_key, min(case_id) as case_id, min(slice) as slice,
    {% for name, key in keys.items() if key %}
    min(case_label(slice, meta, {{ key }})) as {{ name }},
    min(case_label(slice, meta, {{ key }})) <> max(case_label(slice, meta, {{ key }})) as {{ name }}_varies,
    {% endfor %}
    {{ reducer }}({{ score }}) as case_score, min(score) as lowest, max(score) as highest,
    count({{ 'score' if missing == 'drop' else '*' }}) as repeats, count(*) - count(score) as unscored,
    min(output_key) as output_key, sum(text_bytes) as text_bytes, min(expected) as expected,
    -- Both ends, so that a question changed in only some repeats shows too.
    min(input_digest) || max(input_digest) as question, min(expected) || chr(10) || max(expected) as answer
from {{ ref('_repeats') }} group by series_key, case_key
{% else %}
select series_key, case_key, case_id, slice,
    {% for name, key in keys.items() if key %}
    case_label(slice, meta, {{ key }}) as {{ name }}, false as {{ name }}_varies,
    {% endfor %}
    {{ score }} as case_score, score as lowest, score as highest, 1 as repeats, if(score is null, 1, 0) as unscored,
    input_digest as question, expected as answer, expected, output_key, text_bytes
from {{ ref('_repeats') }}
{% endif %}
