/*
help = "The predictions, with whether each label is the positive class; null where that cannot be told."

[params]
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
select
    predictions.*, dataset, metric,
    {% if positive %}
    nullif(label, '') = lower(trim({{ positive }})) or coalesce(try_cast(label as double) = try_cast({{ positive }} as double), false) as actual
    {% else %}
    case
        when label in ('true', 'yes', 'positive') or try_cast(label as double) = 1 then true
        when label in ('false', 'no', 'negative') or try_cast(label as double) = 0 then false
    end as actual
    {% endif %}
from {{ ref('_predictions') }} as predictions
join {{ ref('_arm_measures') }} using (measure_key)
