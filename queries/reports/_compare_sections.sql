/*
help = "The queries of the compare report that these arms' results allow."
*/
select unnest([
    'reading', 'delta', 'discordance', 'not_checked', 'histogram',
    {% if has_rows(ref('_metadata_sample')) %}
    if(exists (from {{ ref('_patterns') }}), 'explain', null),
    {% endif %}
    if({{ resolved.is_latency and resolved.aggregate == 'mean' and not cluster }}, 'quantiles', null),
    if({{ null_arm }} is not null, 'churn_floor', null),
    if(exists (from {{ ref('not_checked') }} where "check" = 'cost'), null, 'cost_weighted'),
    if(is_binary and improved is not null, 'transitions', null)
]) as query
from {{ ref('delta') }}
