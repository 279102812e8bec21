/*
help = "Refuses a positive class other than the one for which a stored metric was counted."

[params]
positive = { required = false, help = "The label of the positive class; all others are negative. Default: 1, true, yes or positive." }
*/
{% if positive %}
select distinct 'The ' || metric || ' of ' || quoted(arm) || ' was counted for the class ' || quoted(value) || '. For '
    || quoted({{ positive }}) || ', ingest its files again with --compute, that --positive and --replace.' as refusal
from contracts
semi join {{ ref('_comparisons') }} as compared
    on (compared.dataset, compared.metric) = (contracts.dataset, contracts.metric) and arm in (baseline, candidate)
where field = 'positive'
    and not coalesce(is_positive(value, {{ positive }}) or is_positive(value, null) = is_positive({{ positive }}, null), false)
order by refusal
{% endif %}
