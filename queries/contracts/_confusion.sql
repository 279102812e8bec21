/*
help = "How many cases of each label score at or above the cutoff, and how many below. `actual` says if it is the positive class."
materialize = true

[params]
arm = { help = "An arm whose scores are probabilities and whose expected answers are labels." }
cutoff = { type = "float", default = 0.5, min = 0, max = 1, help = "A score at or above this predicts the positive class." }
slice = { required = false, help = "Only the cases of this slice." }
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with an unscored case." }
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
with predictions as materialized (
    select
        series_key,
        lower(trim(expected)) as label,
        _at_least(case_score, {{ cutoff }}) as predicted,
        count(*) as cases,
        count(*) filter (where unscored > 0) as unscored,
        min(case when unscored > 0 then case_id end) as first_unscored,
        min(case when lowest < 0 or highest > 1 then case_id end) as first_outside,
        min(case_id) as first_case
    from {{ ref('_case_scores', using={'_requested': '_each_arm'}, reduce='mean', by=none, cluster=none) }}
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
    group by all
)

select predictions.*, dataset, metric, rows_are_binary, is_positive(label, {{ positive }}) as actual
from predictions
join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} on candidate_key = series_key
