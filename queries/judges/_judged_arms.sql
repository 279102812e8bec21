/*
help = "A list that sets the candidate against the baseline, by the judge's metric."

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm that is judged against the baseline." }
*/
select distinct {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, judge as metric, true as must_be_sound
from {{ ref('_labelled_arms') }}
