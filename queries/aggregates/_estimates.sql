/*
help = "An aggregate other than the mean, or the mean over whole repeats: both scores, and the delta with its interval and p-value, overall or for each label."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
{% if resolved.aggregate == 'quantile' %}
select
    comparison, slice, baseline_score, candidate_score, candidate_score - baseline_score as delta, null::double as se,
    too_few(cases, ci) as reason, if(reason is null, ci, null) as ci, null::double as p_value, 'order statistics' as method,
    null::bigint as differing, null::bigint as clusters, holds_for_all_slices and reason is null as holds_for_all_slices
from {{ ref('_quantiles', percents=[resolved.aggregate_name[1:]]) }}
{% else %}
select
    * replace (
        if(reason is null, se, null) as se,
        coalesce(reason, if(se = 0, 'Nothing varies, so there is nothing to make an interval from.', null)) as reason
    ),
    candidate_score - baseline_score as delta,
    if(reason is null and se > 0, t_interval(delta, se, (select t_critical(1 - {{ confidence }}, df))), null) as ci,
    if(reason is null and se > 0, t_p_value(delta / se, df), {{ 'sign_p_value' if resolved.formula else 'null' }}) as p_value,
    '{{ {'mean': 'welch', 'macro': 'stratified t', 'auroc': 'delong'}.get(resolved.aggregate, 'jackknife') }}' as method
from {{ ref('_macro') if resolved.aggregate == 'macro' else ref('_auroc') if resolved.aggregate == 'auroc' else ref('_formula') if resolved.formula else ref('_over_repeats') }}
{% endif %}
