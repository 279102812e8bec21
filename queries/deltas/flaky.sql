/*
help = "The cases whose results disagree, widest disagreement first: between an arm's repeats or, if it has none, between the runs of its name."
hide_empty = ["note_status", "note"]

[params]
arm = { names = "runs", help = "The arm to look at, or a name with runs." }
*/
{% if definitions.runs.stand_for_repeats %}
from {{ ref('_flaky_runs', name=arm, reduce=none, cluster=none, slice=none, match='input', confidence=0.95, same_unit=true) }}
{% else %}
from {{ ref('_flaky_repeats') }}
{% endif %}
order by dataset, metric, highest - lowest desc, case_id
