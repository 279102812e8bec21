/*
help = "The rows of `explain`, where a search is made unasked."
*/
{% if has_rows(ref('_patterns')) %}
from {{ ref('explain', fall_back=true) }}
{% else %}
select '' as condition where false
{% endif %}
