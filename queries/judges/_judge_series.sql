/*
help = "A list that reads each labelled arm's judge metric alone."
*/
select null::varchar as baseline, arm as candidate, dataset, judge as metric, true as must_be_sound from {{ ref('_labelled_arms') }}
