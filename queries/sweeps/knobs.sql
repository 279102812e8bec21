/*
help = "The searched ranges: each value of each knob, with how many arms had it and their mean and best score."
materialize = true
*/
select knob, value, count(*) as arms, favg(score) as score, arg_min(score, rank) as best_score, arg_min(arm, rank) as best_arm
from {{ ref('_settings') }}
group by knob, value
order by knob, min(number), value
