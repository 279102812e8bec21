/*
help = "Refuses to rank arms with no one direction, or on a quantile, which has no p-value to adjust for their number."
*/
select refusal from {{ ref('_unknown_direction', using={'_requested': '_entrants'}) }}
{% if resolved.aggregate == 'quantile' %}

union all

select 'The aggregate is {{ resolved.aggregate_name }}. A quantile has no p-value to adjust for the number of arms, so a sweep cannot rank by it. '
    || '`evalsql compare` follows it for one pair. To rank by the mean, which is another number, pass --aggregate mean.'
{% endif %}
