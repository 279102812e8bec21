/*
help = "Says how many cases --new leaves out of the queue."

[params]
new = { type = "bool", help = "Leave out cases that have a note, and flaky ones." }
*/
{% if new %}
select '--new leaves out ' || counted(count(*) filter (where why = 'noted'), 'case') || ' with a note and '
    || counted(count(*) filter (where why = 'flaky'), 'flaky case') || '.' as note
from {{ ref('_queue', new=false, sample=none) }}
join {{ ref('_old_cases') }} using (case_key)
{% endif %}
