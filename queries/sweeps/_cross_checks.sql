/*
help = "The winner on the confirmation dataset, and the reruns of the baseline. `gain` is 0 unless the delta is significant."
*/
{% macro finding() %}if(p_value < alpha and (ci_low > 0 or ci_high < 0), gain, 0) as gain{% endmacro %}
select null::varchar as purpose, null::varchar as candidate, 0 as cases, 0e0 as delta, 0e0 as ci_low, 0e0 as ci_high, 0 as gain
where false
{% if confirm %}
union all
select 'confirmation', candidate, cases, delta, ci_low, ci_high, {{ finding() }}
from {{ ref('_estimates', using={'_requested': '_confirmation_requested', '_measures': '_confirmation_measures'}) }}
-- A baseline that won has nothing to confirm.
where candidate <> baseline
{% endif %}
{% if reruns or null_arm %}
union all
select 'rerun', candidate, cases, delta, ci_low, ci_high, {{ finding() }}
from {{ ref('_estimates', using={'_requested': '_rerun_requested'}) }}
{% endif %}
