/*
help = "One score for each arm, metric and case."
guards = ["_graded_passes", "_unknown_column"]

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
by = { required = false, help = "Group by this meta key instead of by slice." }
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. `repeat` tests over whole repeats. Default: the metric's own; `none` turns that off." }
*/
{% set score = 'coalesce(score, 0e0)' if missing == 'zero' else 'score' %}
{% set counts_passes = reduce in ('pass@{K}', 'pass^{K}', 'at_least_{K}') %}
{% set keys = {'label': by, 'cluster': cluster} %}
{% if resolved.repeated or counts_passes %}
select series_key, case_key, min(case_id) as case_id, min(slice) as slice,
    {% for name, key in keys.items() if key %}
    min(case_label(slice, meta, {{ key }}, task)) as {{ name }},
    min(case_label(slice, meta, {{ key }}, task)) <> max(case_label(slice, meta, {{ key }}, task)) as {{ name }}_varies,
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
    {% for name, key in keys.items() if key %}
    case_label(slice, meta, {{ key }}, task) as {{ name }}, false as {{ name }}_varies,
    {% endfor %}
    {% for number in resolved.terms %}
    term_{{ number }},
    {% endfor %}
    {{ score }} as case_score, score as lowest, score as highest, 1 as repeats, if(score is null, 1, 0) as unscored,
    input_digest as question, expected as answer, expected, output_key, text_bytes, meta
from {{ ref('_scored_repeats') }}
{% endif %}
