/*
help = "Refuses to count the cases needed where the error does not shrink with the root of their number."
*/
{% if resolved.aggregate == 'quantile' %}
select refusal from {{ ref('_only_means') }}
{% elif resolved.over_repeats %}
select refusal from {{ ref('_only_over_cases') }}
{% endif %}
