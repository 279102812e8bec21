/*
help = "The cases whose score has gone both up and down over the runs, and that neither broke nor were fixed."
*/
with varying as (
    select *, [_score for _score in scores if _score is not null] as seen
    from {{ ref('_case_histories') }}
    where highest - lowest > _tolerance_of(lowest, highest)
)

select
    case_id, slice, len(scores) as repeats, len(scores) - scored as unscored, mean as score, lowest, highest, dataset, metric, note_status, note
from varying
join (select series, dataset, metric from {{ ref('_history_series') }} where aggregate <> 'formula') using (dataset, metric)
anti join (select series, case_key from {{ ref('_streaks') }} where status <> 'flaky') using (series, case_key)
left join (
    select series, case_key, arg_max(slice, run) as slice
    from {{ ref('_repeats', using={'_requested': '_history_list'}) }} join {{ ref('_history_runs') }} using (series_key)
    group by series, case_key
) using (series, case_key)
left join {{ ref('_notes') }} using (dataset, metric, case_id)
where seen <> list_sort(seen) and seen <> list_reverse_sort(seen)
