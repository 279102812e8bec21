/*
help = "The paired cases, each judged improved, worsened or tied by the metric's direction and the threshold."
*/
{% from 'statistics.jinja' import has_moved %}
select
    pairs.*,
    is_binary,
    gain_sign,
    case
        when not {{ has_moved('delta', 'threshold', 'tolerance') }} then 'tied'
        when delta * gain_sign > 0 then 'improved'
        else 'worsened'
    end as movement
from {{ ref('_sound_pairs') }} as pairs
join {{ ref('_thresholds') }} as thresholds on thresholds.comparison = pairs.comparison
