/*
help = "Refuses an arm, dataset and metric that each exist but hold no results together."

[params]
arm = { required = false, help = "Only this arm." }
*/
select concat(
    'There are no results', ' of the arm ' || quoted({{ arm }}), ' for the metric ' || quoted({{ metric }}),
    ' on the dataset ' || quoted({{ dataset }}), '. `evalsql run summary` shows what is stored, and `evalsql ingest` adds to it.'
) as refusal
from {{ ref('_metrics') }}
having count(*) filter (where arm = coalesce({{ arm }}, arm)) = 0
