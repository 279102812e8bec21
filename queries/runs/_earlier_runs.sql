/*
help = "A list that sets each run in a baseline such as NAME@last7 against the latest of them."
*/
select distinct unnest({{ 'past_runs' if definitions.runs.pool else '[baseline]' }}) as baseline, {{ 'past_runs[1]' if definitions.runs.pool else 'baseline' }} as candidate,
    dataset, metric, false as must_be_sound
from {{ ref('_comparisons') }}
