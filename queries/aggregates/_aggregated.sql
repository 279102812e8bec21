/*
help = "The estimates beside the counts of the same cases, in the shape that `delta` and `discordance` read."
*/
{% set tallies = ref('tallies') if not (threshold or null_arm) else ref('_thresholded_tallies') %}
with joined as (
    select
        estimates.*,
        counts.* exclude (comparison, slice, baseline_score, candidate_score, delta, se, clusters, lowest, highest),
        {% if resolved.aggregate == 'auroc' %}
        0e0 as lowest, 1e0 as highest,
        {% elif resolved.formula %}
        -- A formula's scale is that of its values, not of single cases.
        min(least(estimates.baseline_score, estimates.candidate_score)) over whole as lowest,
        max(greatest(estimates.baseline_score, estimates.candidate_score)) over whole as highest,
        {% else %}
        lowest, highest,
        {% endif %}
    from pooled({{ tallies }}{{ ', label' if by else '' }}) as counts
    join {{ ref('_estimates') }} as estimates on estimates.comparison = counts.comparison and estimates.slice is not distinct from counts.slice
    window whole as (partition by counts.comparison)
),

scaled as (
    select
        *,
        {% if resolved.aggregate == 'auroc' %}
        'fraction' as scale, 1e0 as span
        {% elif resolved.formula %}
        -- Only a declared range bounds a formula: an error rate can pass 1.
        scale_of(metric, unit, lowest, highest) as scale, {{ resolved.span if resolved.range else 'null::double' }} as span
        {% else %}
        {{ resolved.scale }} as scale, {{ resolved.span }} as span
        {% endif %}
    from joined
)
{% if resolved.aggregate == 'macro' %}

-- As with the mean: where little or nothing varies, the interval is at least as wide as if no case had differed.
, bounded as (
    select * replace (
        if(least_margin > coalesce(ci.high - delta, 0), t_interval(delta, 0, 0, least_margin), ci) as ci,
        if(least_margin > coalesce(ci.high - delta, 0), 'Little varies, so the interval is held to the width it would have if no case differed.', reason) as reason,
        if(se = 0 and rose * fell = 0, sign_test(rose, fell), p_value) as p_value
    )
    from (
        select *, if(se = 0 or is_sparse(cases, differing), range_bound(
            if(is_binary, 1, highest - lowest), effective_cases, normal_critical((1 - {{ confidence }}) / 2)), null) as least_margin
        from scaled
    )
)
{% endif %}

select
    * replace (clipped(ci, -span, span) as ci, coalesce(differing, rose + fell) as differing),
    {{ 'null::varchar' if resolved.aggregate == 'quantile' else "if(coalesce(se, 0) = 0 and p_value is not null, 'sign', 't')" }} as test
from {{ 'bounded' if resolved.aggregate == 'macro' else 'scaled' }}
