/*
help = "One numbered row for each comparison. `gain_sign` times a delta is positive where the candidate is better, or null if that is unknown."
materialize = true
*/
{% macro told(column) -%}
case{% for row in definitions.directions %} when {{ 'metric = %s' % row[0] if row[0] else 'true' }} then '{{ row[column] }}'{% endfor %} end
{%- endmacro %}
select (row_number() over (order by dataset, metric, baseline, candidate))::integer as comparison,
    baseline, candidate, dataset, metric, must_be_sound, min(if(arm = baseline, series_key, null)) as baseline_key,
    min(if(arm = candidate, series_key, null)) as candidate_key,
    arg_max(if(field = 'direction', value, null), arm = coalesce(baseline, arm)) as declared_direction,
    arg_max(if(field = 'unit', value, null), arm = coalesce(baseline, arm)) as unit,
    -- A reader declares 'unknown' where the metric's name would mislead.
    nullif(coalesce({{ told(1) ~ ', ' if definitions.directions else '' }}declared_direction, named_direction{{ ", '%s'" % definitions.default_direction if definitions.default_direction else '' }}), 'unknown') as direction,
    case direction when 'higher' then 1 when 'lower' then -1 end as gain_sign, max(largest) as largest, bool_or(has_tries) as has_tries,
    coalesce({{ told(2) ~ ', ' if definitions.directions else '' }}case when declared_direction <> 'unknown' then 'stored' when declared_direction is null and named_direction is not null then 'name'{{ " else 'defaults'" if definitions.default_direction else '' }} end) as direction_from,
    {% if definitions.runs.pool %}
    coalesce(any_value(past_runs), [baseline]) as past_runs, coalesce(any_value(past_keys), [baseline_key]) as past_keys,
    {% endif %}
    bool_and(has_inputs) as has_inputs, bool_and(has_expected) as has_expected, bool_and(has_outputs) as has_outputs,
    bool_or(repeated) as repeated, bool_or(is_usage) as is_usage, bool_and(is_binary) as rows_are_binary,
    bool_and(field is not null) as has_contracts, count(field) > 0 as declares_something, exists (from _slice_labels) as has_labels,
    count(fingerprint) = count(*) and min(fingerprint) = max(fingerprint) as same_cases
from (select baseline, candidate, dataset, metric, must_be_sound, unnest([baseline, candidate]) as arm,
    {{ definitions.by_name('metric') }} as named_direction from {{ ref('_requested') }})
left join {{ ref('_metrics', dataset=none) }} using (arm, dataset, metric) left join {{ ref('_pooled_contracts') if definitions.runs.pool else 'contracts' }} using (arm, dataset, metric)
where arm is not null and candidate is not null group by baseline, candidate, dataset, metric, must_be_sound, named_direction
