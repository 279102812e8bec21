/*
help = "Stands in for `_wanted` in queries about single arms."
guards = ["_arm_guard"]
*/
select *
from {{ ref('_measures') }}
{% if arm %}
where arm = {{ arm }}
{% endif %}
