/*
help = "The runs that make up each baseline such as NAME@last7. One that `differs` from the latest in its contract is not used."
materialize = true
refusals = ["_few_runs"]
*/
{% set keys = 'past_keys' if definitions.runs.pool else '[baseline_key]' %}
with members as (
    select comparison, dataset, metric, unnest({{ keys }}) as series_key, generate_subscripts({{ keys }}, 1) as age from {{ ref('_comparisons') }}
)

{% if resolved.declares_something or resolved.controls %}
select members.*, differs
from members
left join (
    select baseline_key as series_key, metric, min(field) as differs
    from {{ ref('_boundaries', using={'_requested': '_earlier_runs'}, ignore_contract=none) }}
    join {{ ref('_comparisons', using={'_requested': '_earlier_runs'}) }} using (comparison)
    where differs and waiver is null
    group by all
) using (series_key, metric)
{% else %}
select *, null::varchar as differs from members
{% endif %}
