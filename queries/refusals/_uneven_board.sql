/*
help = "Refuses to leave cases out of a leaderboard whose metric is not a mean: each pair would be scored on other cases."
*/
{% if missing != 'refuse' and (resolved.aggregate not in ('mean', 'macro') or resolved.over_repeats) %}
select distinct metric || ' is not a mean over cases, so a leaderboard needs every arm to score every case of ' || quoted(dataset)
    || '. Rerun the missing ones, or leave their arms out with --arms. `evalsql compare` takes --missing for one pair.' as refusal
from {{ ref('tallies', by=none) }}
where problem is not null
{% endif %}
