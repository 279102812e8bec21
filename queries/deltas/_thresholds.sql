/*
help = "The change that counts as movement in each comparison. Null means any change, as with binary scores."
materialize = true
*/
with kinds as (
    select comparison, bool_and(is_binary) as is_binary
    from {{ ref('_sound_tallies') }}
    where paired
    group by comparison
)

select
    comparison, gain_sign, is_binary,
    if(is_binary, null, coalesce({{ threshold }}, {{ 'threshold' if null_arm else 'null' }})) as threshold
from kinds
join {{ ref('_comparisons') }} using (comparison)
{% if null_arm %}
join {{ ref('_null_floor') }} using (baseline, dataset, metric)
{% endif %}
