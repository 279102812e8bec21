/*
help = "Each case's score in each run of a baseline such as NAME@last7, since its question was last changed."

[params]
match = { type = "choice", choices = ["input", "id"], default = "input", help = "`input` also requires equal inputs and expected answers, where both arms have them." }
*/
select comparison, age, scores.*
from {{ ref('_case_scores') }} as scores
join {{ ref('_pooled_runs') }} as runs using (series_key)
where differs is null
{% if match == 'input' and (resolved.has_inputs or resolved.has_expected) %}
window newest_first as (partition by comparison, case_key order by age)
qualify coalesce(question = first_value(question) over newest_first, true) and coalesce(answer = first_value(answer) over newest_first, true)
{% endif %}
