/*
help = "The baseline on the selection and confirmation splits, with each one's logged reads, which are null if none was logged."
materialize = true
*/
with logged as (
    select dataset, count(*) as reads, count(*) filter (where purpose = 'selection') as selections
    from reads
    group by dataset
)

select
    null::varchar as baseline, arm as candidate, splits.dataset, metric, must_be_sound,
    splits.series_key, splits.has_inputs, splits.dataset = entrants.dataset as is_selection, reads, selections
from {{ ref('_metrics', dataset=none) }} as splits
join {{ ref('_entrants') }} as entrants using (arm, metric)
left join logged on logged.dataset = splits.dataset
where is_baseline and splits.dataset in (entrants.dataset, {{ confirm }})
