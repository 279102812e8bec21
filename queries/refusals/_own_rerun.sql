/*
help = "Refuses the baseline as its own rerun."

[params]
null_arm = { required = false, help = "A rerun of the baseline, which shows what moves when nothing changed." }
*/
{% if null_arm %}
select distinct '--null-arm must be a second run of the baseline: an arm never differs from itself.' as refusal
from {{ ref('_reruns') }}
where baseline = candidate
{% endif %}
