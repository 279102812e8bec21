/*
help = "A list that reads one metric of each labelled arm alone."

[params]
role = { type = "column", choices = ["judge", "human"], default = "judge", help = "Whose metric: the judge's or people's." }
*/
select null::varchar as baseline, arm as candidate, dataset, {{ role }} as metric, true as must_be_sound from {{ ref('_labelled_arms') }}
