/*
help = "Each arm's score on each case. A `stratum` is one of the parts that a macro average weighs equally."
materialize = true

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
select
    series_key, dataset_key, case_key, case_score, unscored > 0 as has_gap, {{ 'cluster' if cluster else 'cast(null as varchar)' }} as cluster,
    {{ 'label' if resolved.weigh else 'slice' if resolved.aggregate == 'macro' else 'cast(null as varchar)' }} as stratum
from {{ ref('_case_scores', by=resolved.weigh_by) }} as scores
join (select series_key, dataset_key from {{ ref('_board_arms') }}) as entries using (series_key)
{% if slice %}
where slice = {{ slice }}
{% endif %}
