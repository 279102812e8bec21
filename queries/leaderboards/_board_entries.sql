/*
help = """
Each arm's results on each dataset that a leaderboard could use. One metric of each dataset is `chosen`: the first of
--metrics, or the only one, or the only one that all its arms have."""
materialize = true

[params]
arms = { type = "list", required = false, names = "arm", help = "Only these arms." }
sweep = { required = false, help = "Only the arms of this sweep, as named by `ingest --into arms`." }
dataset = { required = false, help = "Only this dataset. Default: all of them." }
datasets = { type = "list", required = false, names = "dataset", help = "Only these datasets." }
metrics = { type = "list", required = false, names = "metric", help = "For datasets that are scored differently: each uses the first of these that it has." }
*/
with held as (
    select
        series_key, arm, dataset, metric, usage, fingerprint, row_count,
        count(*) over (partition by dataset, metric) = count(distinct arm) over (partition by dataset) as held_by_all,
        {{ 'list_position(%s, metric)' % metrics if metrics else 'if(held_by_all, 1, 2)' }} as choice
    from {{ ref('_metrics') }}
    where true
        {% for column, wanted in [('arm', arms), ('dataset', datasets), ('metric', metrics)] if wanted %}
        and list_contains({{ wanted }}, {{ column }})
        {% endfor %}
        {% if sweep %}
        and arm in (select arm from arms where sweep = {{ sweep }})
        {% endif %}
),

best as (
    select * from held qualify choice = min(choice) over (partition by dataset)
)

select *, min(metric) over same_dataset = max(metric) over same_dataset as chosen
from best
window same_dataset as (partition by dataset)
