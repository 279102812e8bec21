/*
help = "The counts of changed outputs, or nulls where an arm has no outputs or several per case."
*/
{% if hints('_pair_hints').no_outputs %}
select null::bigint as both_one_changed, null::bigint as both_zero_changed, null::bigint as outputs_changed
{% else %}
select changes.*
from {{ ref('_comparisons') }}
left join {{ ref('_output_tallies') }} as changes on has_outputs and not repeated
{% endif %}
