/*
help = "The runs that have each dataset and metric, numbered from 1. A `series` is one dataset and metric."
materialize = true
*/
select
    (dense_rank() over (order by dataset, metric))::integer as series, dataset, metric,
    (row_number() over (same_series order by runs.run))::integer as run, (count(*) over same_series)::integer as runs,
    arm, started_at, time_from, "commit", candidate_key as series_key, arg_max(gain_sign, runs.run) over same_series as gain_sign,
    bool_and(has_inputs) over same_series as has_inputs, bool_and(has_expected) over same_series as has_expected
from {{ ref('_comparisons', using={'_requested': '_history_list'}) }}
join {{ ref('_runs') }} as runs on arm = candidate
window same_series as (partition by dataset, metric)
