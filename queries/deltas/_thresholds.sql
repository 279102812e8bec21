/*
help = "The change that counts as movement in each comparison. Null means any change, as with binary scores."
materialize = true

[params]
null_arm = { required = false, help = "A rerun of the baseline, which shows what moves when nothing changed." }
*/
select
    comparison, dataset, metric, gain_sign, is_binary,
    if(is_binary, null, coalesce({{ threshold }}, {{ 'threshold' if null_arm else 'null' }})) as threshold
from (select comparison, bool_and(is_binary) as is_binary from {{ ref('tallies') }} where paired group by comparison)
join {{ ref('_comparisons') if resolved.directs_cases else ref('_case_directions') }} using (comparison)
{% if null_arm %}
join {{ ref('churn_floor') }} using (baseline, dataset, metric)
{% endif %}
