/*
help = "The queries of the compare report that these arms' results allow."
*/
select unnest([
    'reading', 'delta', 'discordance', 'not_checked', 'histogram', '_review_excerpts',
    if({{ null_arm }} is not null, 'churn_floor', null),
    if(exists (from {{ ref('not_checked') }} where "check" = 'cost'), null, 'cost_weighted'),
    if(is_binary, 'transitions', null)
]) as query
from {{ ref('delta') }}
