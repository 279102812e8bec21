/*
help = "The tallies of the comparisons that may be made. Whatever reads this inherits the refusals."
guards = ["_label_guard", "_pair_guard"]
*/
select *
from {{ ref('_tallies') }}
{% if not hints('_problem_hints').no_problems %}
where comparison not in (select comparison from {{ ref('_problems') }} where not waived)
{% endif %}
