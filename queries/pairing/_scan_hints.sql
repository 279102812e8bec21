/*
help = "What the wanted measures allow the scan to skip."
*/
select
    flatten(list(series_keys)) as series_keys,
    not bool_or(is_usage) as no_usage,
    not bool_or(repeated) as no_repeats,
    not exists (from _slice_labels) as no_labels
from {{ ref('_wanted') }}
