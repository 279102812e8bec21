/*
help = "The name, direction and extent of the judge's metric and of people's."
materialize = true
*/
select
    {% for role in ['judge', 'human'] %}
    {% for measure, name in [('min(metric)', ''), ('min(gain_sign)', '_sign'), ('min(score)', '_lowest'), ('max(score)', '_highest')] %}
    {{ measure }} filter (where role = '{{ role }}') as {{ role }}{{ name }},
    {% endfor %}
    {% endfor %}
    least(judge_lowest, human_lowest) >= 0 and greatest(judge_highest, human_highest) <= 1 as are_fractions, min(dataset) as dataset
from {{ ref('_both_marks', arm=none) }}
