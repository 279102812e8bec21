/*
help = "What can be compared: one row per arm, dataset and metric, with what is known about it without a scan."
materialize = true

[params]
metric = { required = false, help = "The metric, or tokens_in, tokens_out, latency_ms or cost. Inferred if there is only one." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
*/
with measures as (
    select
        series_key as measure_key, arm, dataset, metric, [series_key] as series_keys, false as is_usage,
        row_count, repeated, fingerprint, largest, has_inputs, has_outputs
    from _series
    {% if metric %}
    where metric = {{ metric }}

    union all

    -- Tokens, latency and cost are columns beside the scores of every metric, and are read only when named.
    select
        min(series_key), arm, dataset, {{ metric }}, list(series_key), true,
        max(row_count), true, null, 0, bool_or(has_inputs), false
    from _series
    group by arm, dataset
    having bool_or(list_contains(usage, {{ metric }})) and not bool_or(metric = {{ metric }})
    {% endif %}
),

declared as (
    select
        arm, dataset, metric,
        min(value) filter (where field = 'direction') as direction,
        min(value) filter (where field = 'unit') as unit
    from contracts
    group by arm, dataset, metric
)

select
    measures.*,
    metric in ('tokens_in', 'tokens_out', 'latency_ms', 'cost') as is_expense,
    declared.arm is not null as has_contract,
    direction,
    unit
from measures
left join declared using (arm, dataset, metric)
{% if dataset %}
where dataset = {{ dataset }}
{% endif %}
