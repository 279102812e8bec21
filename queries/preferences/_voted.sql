/*
help = "A list of the one series that holds the votes. Each vote is stored for both arms, so the candidate's will do."

[params]
candidate = { names = "opponent", help = "The arm whose wins are counted." }
*/
select null::varchar as baseline, arm as candidate, dataset, metric, true as must_be_sound, rival
from {{ ref('_opponents') }}
where is_wanted
order by arm = {{ candidate }} desc
limit 1
