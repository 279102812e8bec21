/*
help = """
Everything known about each comparison (`overall`) and, if asked, its slices. `finding` is 1 for a significant gain,
-1 for a significant loss and 0 for neither."""
materialize = true
*/
{% from 'magnitudes.jinja' import cannot_square, rescale %}
{% set known = hints('_tally_hints') %}
{% set thresholded = (threshold or null_arm) and not known.all_binary %}
{% if thresholded %}
with movers as (
    select
        comparison, grouping(part) = 1 as movers_overall, part as movers_part,
        sum(improved)::bigint as improved, sum(worsened)::bigint as worsened
    from {{ ref('_movers') }}
    group by comparison, rollup (part)
)
{% endif %}

select
    tests.comparison, overall, part, baseline, candidate, dataset, metric, better as direction, gain_sign,
    cases, baseline_score, candidate_score, delta, delta_sum,
    delta / nullif(abs(baseline_score), 0) as relative_delta,
    se, ci_low, ci_high, method, confidence, alpha, clusters,
    if(test = 'sign' and is_binary and clusters is null, 'mcnemar', test) as test,
    p_value, p_adjusted,
    (z + z_power) * nullif(se, 0) as mde,
    {% if thresholded %}
    improved, worsened, threshold,
    {% else %}
    if(gain_sign > 0, rose, fell) as improved, if(gain_sign > 0, fell, rose) as worsened, null::double as threshold,
    {% endif %}
    cases - improved - worsened as tied,
    rose + fell as differing,
    {% if known.all_paired %}
    0::bigint as dropped, 0::bigint as zeroed, null::double as worst_delta, null::double as best_delta,
    {% else %}
    dropped, zeroed,
    if(gain_sign > 0, lowest_delta, highest_delta) as worst_delta,
    if(gain_sign > 0, highest_delta, lowest_delta) as best_delta,
    {% endif %}
    -- An overall finding needs both the test and the interval.
    if(if(overall, p_value < alpha and (ci_low > 0 or ci_high < 0), p_adjusted < alpha), shift * gain_sign, 0) as finding,
    is_binary,
    case
        when unit = 'percent' then 'percent'
        when lowest >= 0 and highest <= 1 and not is_expense and coalesce(unit, 'fraction') = 'fraction' then 'fraction'
        else 'own'
    end as scale,
    case
        when is_widened then 'Few cases differ, so the interval is held to the width it would have if none did.'
        when method <> 'newcombe' and is_sparse and not all_equal and {{ method }} <> 'auto'
            then 'Few cases differ, and this method''s interval is then too narrow; --method auto allows for that.'
        when ci_low is not null then null
        when cases = 1 then 'There is only one case, so there is no interval.'
        when clusters = 1 then 'There is only one cluster, so there is no interval.'
        when all_equal then 'Every score is the same, so there is nothing to make an interval from.'
        when {{ cannot_square('spread') }} then {{ rescale }}
        else 'Every cluster has the same mean difference, so there is nothing to make an interval from.'
    end as reason
from {{ ref('_tests') }} as tests
join {{ ref('_comparisons') }} using (comparison)
{% if not known.all_paired %}
join {{ ref('_left_out') }} using (comparison)
{% endif %}
{% if thresholded %}
join (select comparison, threshold from {{ ref('_thresholds') }}) using (comparison)
join movers on movers.comparison = tests.comparison and movers_overall = overall and movers_part is not distinct from part
{% endif %}
