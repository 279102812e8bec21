/*
help = "The arms and datasets that have both people's labels and a judge's scores, with the names of those two metrics."
materialize = true
refusals = ["_unlabelled_arms"]

[params]
arm = { required = false, help = "Only this arm. Default: every arm that has labels." }
baseline = { required = false, help = "The arm to compare against." }
candidate = { required = false, help = "The arm that is judged against the baseline." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
judge = { required = false, names = "metric", help = "The metric that holds the judge's scores. Inferred if there is only one beside the labels." }
human = { default = "human", help = "The metric that holds people's labels." }
*/
select arm, dataset, judged.metric as judge, labels.metric as human
from _series as labels
join _series as judged using (arm, dataset)
where labels.metric = {{ human }} and judged.metric <> labels.metric and judged.metric = coalesce({{ judge }}, judged.metric)
    and dataset = coalesce({{ dataset }}, dataset) and arm = coalesce({{ arm }}, arm)
    {% if baseline %}
    and arm in ({{ baseline }}, {{ candidate }})
    {% endif %}
