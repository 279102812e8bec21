/*
help = "The rows of `_finds` where a search is made unasked. It never refuses, and has no rows where nothing was searched."
materialize = true
*/
{% if has_rows(ref('_explainable')) and has_rows(ref('_unobstructed')) %}
select dataset, metric, position, is_found, condition, delta, rest_delta, if(has_moved, better_or_worse(delta, gain_sign), null) as finding
from {{ ref('_finds') }}
semi join {{ ref('_unobstructed') }} using (comparison)
join {{ ref('_comparisons') }} using (comparison)
{% else %}
select '' as dataset, '' as metric, 0 as position, false as is_found, '' as condition, 0e0 as delta, 0e0 as rest_delta, '' as finding where false
{% endif %}
