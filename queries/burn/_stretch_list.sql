/*
help = "The stretches of one dataset and metric, for when campaigns define theirs differently."

[params]
metric = { required = false, help = "Only this metric." }
dataset = { required = false, help = "Only this dataset." }
*/
select distinct baseline, candidate, dataset, metric, must_be_sound
from {{ ref('_stretches') }}
where candidate is not null and metric = coalesce({{ metric }}, metric) and dataset = coalesce({{ dataset }}, dataset)
