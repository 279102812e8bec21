/*
help = "A list that reads each labelled arm's human metric alone."
*/
select null::varchar as baseline, arm as candidate, dataset, human as metric, true as must_be_sound from {{ ref('_labelled_arms') }}
