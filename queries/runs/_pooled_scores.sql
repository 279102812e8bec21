/*
help = "A baseline such as NAME@last7: each case as it last was, with its mean over those runs for a score."
*/
select * exclude (age) replace (
    {% for number in resolved.terms %}
    favg(term_{{ number }}) over runs as term_{{ number }},
    {% endfor %}
    favg(case_score) over runs as case_score, min(lowest) over runs as lowest, max(highest) over runs as highest,
    max(repeats) over runs as repeats, if(count(case_score) over runs = 0, 1, 0) as unscored
)
from {{ ref('_past_scores') }}
window runs as (partition by comparison, case_key)
qualify age = min(age) over runs
