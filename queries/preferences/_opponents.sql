/*
help = """
Whom each of two arms was voted against. That is a vote's `opponent`, or the reference that a harness such as AlpacaEval
sets every answer against, in an order that it shuffles."""
materialize = true
refusals = ["_no_votes"]

[params]
baseline = { names = "", help = "The arm to compare against. It may be a reference that has no results of its own." }
candidate = { names = "", help = "The arm whose wins are counted." }
metric = { required = false, help = "The metric. Inferred if only one holds votes between the two." }
dataset = { required = false, help = "The dataset. Inferred if there is only one." }
*/
with series as (
    select series_key, arm, dataset, metric, value as reference
    from _series
    left join (select * from contracts where field = 'control.reference') as declared using (arm, dataset, metric)
    where arm in ({{ baseline }}, {{ candidate }}) and dataset = coalesce({{ dataset }}, dataset) and metric = coalesce({{ metric }}, metric)
),

named as materialized (
    select distinct series_key, case_label(slice, meta, 'opponent') as opponent
    from _results
    where series_key in (select series_key from series)
)

select arm, dataset, metric, reference, coalesce(opponent, reference) as rival,
    coalesce(rival = if(arm = {{ candidate }}, {{ baseline }}, {{ candidate }}), false) as is_wanted
from series
join named using (series_key)
