/*
help = "The gate's rules on every dataset and metric."
*/
from {{ ref('gate', using={'_requested': '_gated'}) }}
{% if metrics %}
where list_contains({{ metrics }}, metric) or cause = 'untested'
{% endif %}
