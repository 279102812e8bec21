/*
help = "The queries of the compare report that these arms' results allow."
*/
{% if hints('_shared_hints').several %}
select 'overview' as query
{% else %}
select unnest([
    'reading', 'delta', 'discordance', 'not_checked', 'histogram', '_review_excerpts',
    if({{ null_arm }} is not null, 'churn_floor', null),
    if(can_weigh, 'cost_weighted', null),
    if(is_binary, 'transitions', null)
]) as query
from {{ ref('_evidence') }}
{% endif %}
