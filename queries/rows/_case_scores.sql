/*
help = "One score for each arm, metric and case."
guards = ["_graded_passes", "_unknown_column"]

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
by = { required = false, joined_by = ",", help = "Group by this column instead of by slice: a meta key, a dotted path, `expected`, or several with commas. A list gives a group for each element, and numbers are cut into ranges." }
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. `repeat` tests over whole repeats. Default: the metric's own; `none` turns that off." }
*/
{% set score = 'coalesce(score, 0e0)' if missing == 'zero' else 'score' %}
{% set counts_passes = reduce in ('pass@{K}', 'pass^{K}', 'at_least_{K}') %}
{% macro value(name) %}case_value(slice, meta, {{ name }}, task, expected){% endmacro %}
{% set label %}{% for key in by.keys %}{{ value(key.name) }}{{ '' if loop.last else ', ' }}{% endfor %}{% endset %}
{% set labels = {'label': 'cast(to_json([%s]) as varchar)' % label if by.keys[1:] else label, 'cluster': cluster and value(cluster)} %}
{% if resolved.repeated or counts_passes %}
select series_key, case_key, min(case_id) as case_id, min(slice) as slice,
    {% for name, label in labels.items() if label %}
    min({{ label }}) as {{ name }},
    min({{ label }}) <> max({{ label }}) as {{ name }}_varies,
    {% endfor %}
    {% for number in resolved.terms %}
    favg(term_{{ number }}) as term_{{ number }},
    {% endfor %}
    {{ resolved.reduced(score) }} as case_score, min(score) as lowest, max(score) as highest,
    count({{ 'score' if missing == 'drop' else '*' }}) as repeats,
    {%- if counts_passes %} greatest(count(*) - count(score), if(case_score is null, 1, 0)){% else %} count(*) - count(score){% endif %} as unscored,
    min(output_key) as output_key, sum(text_bytes) as text_bytes, min(expected) as expected, min(meta) as meta,
    -- Both ends, so that a question changed in only some repeats shows too.
    min(input_digest) || max(input_digest) as question, min(expected) || chr(10) || max(expected) as answer
from {{ ref('_scored_repeats') }} group by series_key, case_key
{% else %}
select series_key, case_key, case_id, slice,
    {% for name, label in labels.items() if label %}
    {{ label }} as {{ name }}, false as {{ name }}_varies,
    {% endfor %}
    {% for number in resolved.terms %}
    term_{{ number }},
    {% endfor %}
    {{ score }} as case_score, score as lowest, score as highest, 1 as repeats, if(score is null, 1, 0) as unscored,
    input_digest as question, expected as answer, expected, output_key, text_bytes, meta
from {{ ref('_scored_repeats') }}
{% endif %}
