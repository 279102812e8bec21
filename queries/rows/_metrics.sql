/*
help = "Each arm's metrics on each dataset, with what is known about them without a scan."

[params]
metric = { required = false, help = "The metric, or tokens_in, tokens_out, latency_ms or cost. Inferred if there is only one." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
*/
{% if definitions.runs.pool %}
with own as (
{% endif %}
{% if definitions.derived %}
with series as (
    from _series
    {% for name, keys in definitions.derived %}
    union all
    select * replace ({{ name }} as metric, 0 as largest, false as is_binary) from _series where series_key in ({{ keys }})
    {% endfor %}
)
{% endif %}
select *, false as is_usage, repeated as has_tries from {{ 'series' if definitions.derived else '_series' }}
{% if metric %}
where metric = {{ metric }} and dataset = coalesce({{ dataset }}, dataset)
union all by name
-- Tokens, latency and cost are columns beside the scores of every metric, and are read only when named.
select min(series_key) as series_key, arm, dataset, {{ metric }} as metric, true as is_usage, true as repeated, 0 as largest,
    bool_or(_series.repeated) as has_tries,
    bool_or(has_inputs) as has_inputs, bool_or(has_expected) as has_expected, false as has_outputs,
    false as is_binary, arg_min(usage, series_key) as usage
from _series where dataset = coalesce({{ dataset }}, dataset)
group by arm, dataset having bool_or(list_contains(usage, {{ metric }})) and not bool_or(metric = {{ metric }})
{% elif dataset %}
where dataset = {{ dataset }}
{% endif %}
{% if definitions.runs.pool %}
)

from own
union all by name
-- A baseline such as NAME@last7 goes by the key of its latest run, which so gives its texts and its contract.
select * replace (
    {{ definitions.pool }} as arm, null as fingerprint, false as is_binary, max(largest) over runs as largest,
    bool_or(repeated) over runs as repeated, bool_or(has_inputs) over runs as has_inputs, bool_or(has_expected) over runs as has_expected
), own.arm as latest_run, list(own.arm) over runs as past_runs, list(series_key) over runs as past_keys
from own
where list_contains({{ definitions.pooled }}, own.arm)
window runs as (partition by dataset, metric order by list_position({{ definitions.pooled }}, own.arm) rows between unbounded preceding and unbounded following)
qualify own.arm = first_value(own.arm) over runs
{% endif %}
