/*
help = "The cases that `broken` calls flaky over the runs of the candidate's name."
materialize = true
*/
{% if resolved.has_data and has_rows(ref('_earlier_history')) %}
select case_key
from {{ ref('_streaks', name=candidate.without_run) }}
semi join {{ ref('_comparisons') }} using (dataset, metric)
where status = 'flaky'
{% else %}
select null as case_key where false
{% endif %}
