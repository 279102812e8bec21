/*
help = """
The baseline and the sweep's arms, with each dataset and metric that they could be ranked on, or none. One of those is
`chosen` if it is the only one, or the only one that all have."""
materialize = true

[params]
baseline = { required = false, help = "The arm to compare against." }
sweep = { required = false, help = "Only the arms of this sweep, as named by `ingest --into arms`. Default: every arm on the dataset." }
arms = { type = "list", required = false, names = "arm", help = "Only these arms." }
null_arm = { required = false, help = "A rerun of the baseline, which shows what moves when nothing changed. It is not ranked." }
reruns = { type = "list", required = false, names = "arm", help = "Reruns of the baseline, which are not ranked." }
confirm = { required = false, names = "dataset", help = "The dataset that confirms the winner in `report sweep`. Arms are never ranked on it." }
*/
with members as (
    select distinct arm, true as is_member
    from {{ 'arms' if sweep else '_series' }}
    where (arm = {{ baseline }} or not list_contains(list_append({{ reruns }}, {{ null_arm }}), arm))
        {% if sweep %}
        and sweep = {{ sweep }}
        {% endif %}
        {% if arms %}
        and list_contains({{ arms }}, arm)
        {% endif %}
),

held as (
    select
        series_key, arm, dataset, metric, has_inputs, usage, fingerprint, row_count,
        count(*) over same_metric as holders
    from {{ ref('_metrics') }}
    where (arm in (select arm from members) or arm = {{ baseline }}) and dataset is distinct from {{ confirm }}
    window same_metric as (partition by dataset, metric)
    qualify holders > 1 {{ 'and bool_or(arm = %s) over same_metric' % baseline if baseline else '' }}
),

offers as (
    select *, holders = count(distinct arm) over () as held_by_all from held
)

select
    * exclude (is_member), is_member is not null as is_member,
    held_by_all and count(*) filter (where held_by_all) over () = holders as chosen
from offers
full join members using (arm)
