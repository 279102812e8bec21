/*
help = "Each case's score in both arms, by the judge and, where there are labels, by people. Repeats and raters are averaged."
materialize = true
*/
select
    min(case_id) as case_id,
    {% for side, name in [('baseline', baseline), ('candidate', candidate)] %}
    favg(score) filter (where role = 'judge' and arm = {{ name }}) as {{ side }}_judge,
    favg(score) filter (where role = 'human' and arm = {{ name }}) as {{ side }}_human,
    {% endfor %}
    bool_or(role = 'judge' and score is null) or baseline_judge + candidate_judge is null as has_gap,
    bool_or(role = 'human') and baseline_human is null and candidate_human is null as is_blank
from {{ ref('_both_marks', arm=none) }}
group by case_key
