/*
help = "The case scores, with a row for each group of --by that a case is in."
*/
{% if by.regroups %}
select scores.* replace (groups.label as label)
from {{ ref('_case_scores') }} as scores left join {{ ref('_groups') }} as groups on raw = scores.label
{% else %}
select * from {{ ref('_case_scores') }}
{% endif %}
