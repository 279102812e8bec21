/*
help = "The queries of the compare report that these arms' results allow."
*/
{% if hints('_shared_hints').several %}
select 'overview' as query
{% if hints('_sound_hints', using={'_requested': '_all_shared'}, by=none).none_sound %}
-- With nothing left to show, this is a refusal like any other.
from {{ ref('_sound_tallies', using={'_requested': '_all_shared'}, by=none, _refuse=true) }}
{% endif %}
{% else %}
select unnest([
    'reading', 'delta', 'discordance', 'not_checked', 'histogram', '_review_excerpts',
    if({{ null_arm }} is not null, 'churn_floor', null),
    if(can_weigh, 'cost_weighted', null),
    if(is_binary, 'transitions', null)
]) as query
from {{ ref('_evidence') }}
{% endif %}
