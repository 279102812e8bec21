/*
help = "A list of every pair of arms on every dataset."
*/
select rivals.arm as baseline, own.arm as candidate, dataset, metric, true as must_be_sound
from {{ ref('_board_entries') }} as own
join {{ ref('_board_entries') }} as rivals using (dataset, metric)
where own.arm < rivals.arm and own.chosen
