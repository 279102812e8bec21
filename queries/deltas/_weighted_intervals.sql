/*
help = "The t interval of the mean of cost times difference."
*/
select comparison, cases, delta_sum, ci_low, ci_high
from {{ ref('_intervals', using={'_sound_tallies': '_weighted_tallies'}, method='t', by=none, _slices=false) }}
