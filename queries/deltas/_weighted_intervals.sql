/*
help = "The interval of the mean of cost times difference. The weighted scores are not binary, so it is a t interval."
*/
select comparison, cases, delta_sum, ci_low, ci_high, is_widened
from {{ ref('_intervals', using={'_sound_tallies': '_weighted_tallies'}, method='auto', by=none, _slices=false, _rescaled=true) }}
