/*
help = "Whom each of two arms was voted against, by the `opponent` in each vote's meta."
materialize = true
refusals = ["_no_votes"]

[params]
baseline = { names = "opponent", help = "The arm to compare against. It may be a reference that has no results of its own." }
candidate = { names = "opponent", help = "The arm whose wins are counted." }
metric = { required = false, help = "The metric. Inferred if only one holds votes between the two." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
*/
with series as (
    select series_key, arm, dataset, metric
    from _series
    where arm in ({{ baseline }}, {{ candidate }}) and dataset = coalesce({{ dataset }}, dataset) and metric = coalesce({{ metric }}, metric)
),

named as materialized (
    select distinct series_key, case_label(slice, meta, 'opponent') as rival
    from _results
    where series_key in (select series_key from series)
)

select arm, dataset, metric, rival, coalesce(rival = if(arm = {{ candidate }}, {{ baseline }}, {{ candidate }}), false) as is_wanted
from series
join named using (series_key)
