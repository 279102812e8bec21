/*
help = "Stands in for the measures, on the confirmation dataset."
*/
select * from {{ ref('_measures', dataset=confirm) }}
semi join {{ ref('_split_measures') }} using (metric)
