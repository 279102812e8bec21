/*
help = "Refuses --cluster repeat in a query whose draws can only be cases."

[params]
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. `repeat` tests over whole repeats. Default: the metric's own; `none` turns that off." }
*/
{% if resolved.over_repeats %}
select distinct 'This query works over cases, so it cannot take --cluster repeat. `evalsql run delta` does.' as refusal
from {{ ref('_comparisons') }}
{% endif %}
