/*
help = "What keeps gains elsewhere from being called an improvement, for each dataset and metric that has it."
materialize = true
split = { order = "dataset, metric" }

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
*/
select dataset, metric, 'for ' || metric || if(dataset = 'default', '', ' on ' || dataset) || ', ' || coalesce(
    {% if missing != 'refuse' %}
    'the candidate has no scores for ' || lost, 'most cases have no score in ' || mostly_unscored,
    {% endif %}
    plunge, 'a slice collapsed: ' || collapsed) as unseen
from {{ ref('_comparisons') }}
join {{ ref('_collapses') }} using (comparison)
{% if missing != 'refuse' %}
left join {{ ref('_lost_results') }} using (comparison)
{% endif %}
where unseen is not null
