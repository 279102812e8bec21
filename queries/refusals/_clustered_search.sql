/*
help = "Refuses to search cases that are not independent."

[params]
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. Default: the metric's own; `none` turns that off." }
*/
{% if cluster or resolved.over_repeats %}
select distinct 'explain takes the cases as independent, and these are clustered by ' || {{ cluster if cluster else "'repeat'" }}
    || ', so it would find groups that are only chance. Test one column with `evalsql run discordance --by COLUMN` '
    || 'or, if the cases are independent, pass --cluster none.' as refusal
from {{ ref('_comparisons') }}
{% endif %}
