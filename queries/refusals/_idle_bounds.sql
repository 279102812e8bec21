/*
help = "Refuses a ceiling that no score could pass, such as 5 meant as 5% of a fraction."

[params]
max_score = { type = "float", required = false, help = "Where lower is better, the candidate scores at most this; else fail." }
*/
{% if max_score %}
select format('--max-score {:g} is above any score that {} can have. Give it in the metric''s unit, or declare a wider range.', {{ max_score }}, metric) as refusal
from {{ ref('delta') }}
where {{ max_score }} > {{ resolved.range[1] if resolved.range and not resolved.formula else "coalesce(span, if(scale = 'fraction', 1, null))" }}
{% endif %}
