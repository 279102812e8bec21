/*
help = "The cases that an aggregate is computed from, with their `label` under --by. An arm read alone is the candidate."

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
{% if resolved.is_paired %}
select *{{ '' if by else ', null::varchar as label' }} from {{ ref('_case_pairs') }} where delta is not null
{% else %}
select
    *, {{ '' if by else 'null::varchar as label, ' }}
    {% for number in resolved.terms %}
    term_{{ number }} as candidate_term_{{ number }},
    {% endfor %}
    case_score as candidate_score, case_score as delta
from {{ ref('_candidate_scores', using={'_case_scores': '_grouped_scores'}) }}
where case_score is not null{% if slice %} and slice = {{ slice }}{% endif %}
{% endif %}
