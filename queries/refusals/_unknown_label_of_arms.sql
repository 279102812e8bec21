/*
help = "Refuses a mistyped --by in a query that reads each arm alone."
*/
{% if by %}
from {{ ref('_unknown_label', using={'_requested': '_each_arm'}, slice=none, cluster=none) }}
{% endif %}
