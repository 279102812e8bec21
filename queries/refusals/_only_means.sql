/*
help = "Refuses a metric whose aggregate is not the mean, in a query that can only average."
*/
{% if resolved.aggregate != 'mean' %}
select distinct 'The aggregate of ' || metric || ' is {{ 'a formula' if resolved.formula else resolved.aggregate_name }}, and this query works on means only. '
    || '`evalsql compare` follows it.{% if not resolved.formula %} To use the mean of the cases here, which is another number, pass --aggregate mean.{% endif %}' as refusal
from {{ ref('_comparisons') }}
{% endif %}
