/*
help = "One score per measure and case, with repeats reduced."

[params]
reduce = { type = "choice", choices = ["mean", "median", "max", "min"], default = "mean", help = "How repeats become one score per case. max is pass@k and min is pass^k." }
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
by = { required = false, help = "Group by this meta key instead of by slice." }
cluster = { required = false, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw." }
*/
{% set known = hints('_scan_hints') %}
{% macro label(key) %}case when {{ key }} = 'slice' then slice else json_extract_string(meta, {{ key }}) end{% endmacro %}
{% set score = 'coalesce(trial_score, 0e0)' if missing == 'zero' else 'trial_score' %}
with stored as (
    select *
    from {{ '_results' if known.no_labels else '_labelled_results' }}
    {% if known.series_keys %}
    where list_contains({{ known.series_keys }}, series_key)
    {% endif %}
),

trials as (
    {% if known.no_usage %}
    select series_key as measure_key, score as trial_score, * from stored
    {% else %}
    select *
    from (
        select
            measure_key,
            case
                when not is_usage then score
                when wanted.metric = 'tokens_in' then tokens_in
                when wanted.metric = 'tokens_out' then tokens_out
                when wanted.metric = 'latency_ms' then latency_ms
                else cost
            end as trial_score,
            stored.*
        from stored
        join (select measure_key, metric, is_usage, unnest(series_keys) as wanted_key from {{ ref('_wanted') }}) as wanted
            on wanted_key = series_key
    ) as beside_each_metric
    -- Usage stands beside each metric's score, and counts once.
    qualify row_number() over (partition by measure_key, case_key, repeat order by trial_score desc nulls last) = 1
    {% endif %}
)

{% if known.no_repeats %}
select
    measure_key, case_key, case_id, slice,
    {{ label(by) }} as part,
    {{ label(cluster) }} as cluster,
    {{ score }} as score,
    trial_score as lowest,
    trial_score as highest,
    1 as repeats,
    case when trial_score is null then 1 else 0 end as unscored,
    false as label_varies,
    input_digest, expected as expected_key, input, expected, output
from trials
{% else %}
select
    measure_key, case_key,
    min(case_id) as case_id,
    min(slice) as slice,
    min({{ label(by) }}) as part,
    min({{ label(cluster) }}) as cluster,
    {{ 'favg' if reduce == 'mean' else 'median' if reduce == 'median' else 'max' if reduce == 'max' else 'min' }}({{ score }}) as score,
    min(trial_score) as lowest,
    max(trial_score) as highest,
    count({{ score if missing == 'drop' else '*' }}) as repeats,
    count(*) - count(trial_score) as unscored,
    min({{ label(by) }}) <> max({{ label(by) }}) or min({{ label(cluster) }}) <> max({{ label(cluster) }}) as label_varies,
    -- Both ends, so that a question changed in only some repeats shows too.
    min(input_digest) || max(input_digest) as input_digest,
    min(expected) || chr(10) || max(expected) as expected_key,
    min(input) as input,
    min(expected) as expected,
    string_agg(output, chr(10) || '---' || chr(10) order by repeat) as output
from trials
group by measure_key, case_key
{% endif %}
