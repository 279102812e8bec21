/*
help = "Which slices moved, and whether by more than chance. Most movers first."
materialize = true
guards = ["_unsuitable_method"]
accepts = "delta"

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
adjust = { type = "choice", choices = ["holm", "bh"], default = "holm", help = "How p-values are adjusted for their number: Holm's method, or Benjamini and Hochberg's." }
*/
{% set tallies = ref('tallies') if not (threshold or null_arm) else ref('_thresholded_tallies') %}
{% set needs_t = cluster or method == 't' or not resolved.is_binary %}
{% if resolved.aggregate not in ('mean', 'macro') or resolved.over_repeats %}
with tested as (
    -- Each of these aggregates has its method in a file of its own, in aggregates/.
    select *, null::double as p_against_rest, null::double as rest_delta from {{ ref('_aggregated', by=by or 'slice') }}
)
{% else %}
with chosen as (
    select *, normal_critical((1 - {{ confidence }}) / 2) as z,
        -- On small slices t raises too many false alarms, and with equal differences it has no spread to use.
        if(all_equal or (clusters is null and (is_binary or cases < 30)), 'sign', 't') as test
        {%- if needs_t %}, {{ resolved.scale }} as scale, {{ resolved.span }} as span{% endif %}

    {% if cluster %}
    -- A slice cannot be its own cluster: it would be a sample of one.
    from clustered({{ tallies }}, label, applies := {{ cluster }} <> coalesce({{ by.keys[-1].name if by and not by.keys[2:] else by }}, 'slice')
        {%- if by.regroups %} or exists (from {{ ref('_groups') }} where label <> raw){% endif %})
    {% else %}
    from pooled({{ tallies }}, label)
    {% endif %}
),

tested as (
    select *,
        case when test = 'sign' then sign_test(least(rose, draws), least(fell, draws))
            {{ 'else t_test(delta, se, draws) ' if needs_t else '' }}end as p_value,
        case
            when is_binary and clusters is null and {{ method }} <> 't' then newcombe(cases, baseline_sum, candidate_sum, rose, fell, z)
            {% if needs_t %}
            when clusters = 1 then null
            -- Where little or nothing varies, the interval is at least as wide as if no case had differed.
            else clipped(t_interval(delta, se, (select t_critical(1 - {{ confidence }}, draws - 1)), at_least := if(
                all_equal or (is_sparse(cases, rose + fell) and se > 0 and {{ method }} = 'auto'),
                range_bound(if(is_binary, 1, highest - lowest), draws, z), null)), -span, span)
            {% endif %}
        end as ci,
        -- A drop that all cases share makes every slice significant. This asks whether one moved more than the others.
        case when clusters is null and df_against_rest(cases, all_cases) > 0 then t_p_value(t, df_against_rest(cases, all_cases)) end as p_against_rest
    from (select *, t_against_rest(cases, delta_sum, delta_squares, all_cases, all_sum, all_squares) as t, (all_sum - delta_sum) / nullif(all_cases - cases, 0) as rest_delta
        from chosen join (select comparison, sum(cases)::double as all_cases, fsum(delta_sum) as all_sum, fsum(delta_squares) as all_squares
            from {{ ref('tallies') }} where paired{{ ' and is_first' if by.regroups else '' }} group by comparison) using (comparison))
)
{% endif %}
{% if resolved.pools_runs %}

, cautious as (
    select *{{ ' replace (holds_for_all_slices and (ci.low > 0 or ci.high < 0) as holds_for_all_slices)' if resolved.aggregate == 'quantile' else '' }}
    from against_runs(tested, {{ ref('_run_noise', by=by or 'slice', percents=none) }}, {{ confidence }})
)
{% endif %}

select slice, cases, improved, worsened, improved - worsened as net,
    delta, ci.low as ci_low, ci.high as ci_high, p_value, p_adjusted, baseline_score, candidate_score,
    if(test = 'sign' and is_binary and clusters is null, 'mcnemar', test) as test,
    {% if resolved.aggregate == 'quantile' %}
    if(holds_for_all_slices, better_or_worse(delta, gain_sign), null) as finding,
    {% else %}
    -- Many small gains can outnumber a few collapses, so the test and the mean must point the same way.
    if(significant(p_adjusted, {{ confidence }}) and (test <> 'sign' or (rose - fell) * delta > 0), better_or_worse(delta, gain_sign), null) as finding,
    {% endif %}
    significant(p_against_rest * count(p_against_rest) over (partition by comparison), {{ confidence }}) as differs_from_rest,
    {{ adjust }} as adjust, dataset, metric, rose, fell, rest_delta
    {% if by %}
    , coalesce({% if by.regroups %}(select min(condition) from {{ ref('_groups') }} as groups where groups.label is not distinct from adjusted.slice), {% endif %}term({{ by.keys[0].name }}, '=', slice)) as condition
    {% endif %}
from {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}({{ 'cautious' if resolved.pools_runs else 'tested' }}, family := comparison) as adjusted
order by comparison, coalesce(improved + worsened, rose + fell) desc, slice nulls last
