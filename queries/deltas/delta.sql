/*
help = "The overall change: both scores, the delta with its interval and p-value, and how many cases moved each way."
materialize = true
guards = ["_unsuitable_method"]

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
power = { type = "float", default = 0.8, min = 0.5, max = 0.999999, help = "The chance of detecting a delta as large as `mde`." }
*/
{% set tallies = ref('tallies', by=none) if not (threshold or null_arm) else ref('_thresholded_tallies', by=none) %}
{% set tests_spread = resolved.has_repeats and not resolved.over_repeats %}
{% set needs_t = cluster or method in ('t', 'bootstrap') or not resolved.is_binary %}
{% if resolved.aggregate != 'mean' or resolved.over_repeats %}
with tested as (
    -- Each of these aggregates has its method in a file of its own, in aggregates/.
    select *, normal_critical((1 - {{ confidence }}) / 2) as z from {{ ref('_aggregated', by=none) }}
)
{% else %}
with chosen as (
    select *, normal_critical((1 - {{ confidence }}) / 2) as z, is_sparse(cases, rose + fell) and se > 0 as few_differ,
        is_binary and clusters is null and {{ method }} <> 't' as is_pass_rate,
        case when {{ method }} = 'bootstrap' then 'bootstrap' when is_pass_rate then 'newcombe' else 't' end as method,
        -- With equal differences, t has no spread to use.
        if(is_pass_rate or all_equal, 'sign', 't') as test, rose + fell as differing,
        {{ resolved.scale }} as scale, {{ resolved.span }} as span
    from {{ 'clustered' if cluster else 'pooled' }}({{ tallies }})
),

tested as (
    select *,
        {% if needs_t %}
        -- Where little or nothing varies, the interval is at least as wide as if no case had differed.
        case when all_equal or (few_differ and {{ method }} = 'auto')
            then range_bound(if(is_binary, 1, highest - lowest), draws, z) end as least_margin,
        {% endif %}
        clipped(case
            when method = 'newcombe' then newcombe(cases, baseline_sum, candidate_sum, rose, fell, z)
            -- A lone case is its own range, so the bound would always exclude zero.
            when draws = 1 then null
            {% if method == 'bootstrap' %}
            when all_equal then t_interval(delta, 0, 0, least_margin)
            else bootstrap_ci
            {% elif needs_t %}
            else t_interval(delta, se, (select t_critical(1 - {{ confidence }}, draws - 1)), least_margin)
            {% endif %}
        end, -span, span) as ci,
        -- Clusters that all moved alike count once each.
        case when test = 'sign' then sign_test(least(rose, draws), least(fell, draws))
            {{ 'else t_test(delta, se, draws) ' if needs_t else '' }}end as p_value
    from chosen
    {% if method == 'bootstrap' %}
    left join {{ ref('_bootstrap', by=none) }} using (comparison)
    {% endif %}
)
{% endif %}
{% if resolved.pools_runs %}

, between_runs as (from {{ ref('_run_noise', by=none, percents=none) }})
{% endif %}
{% if missing != 'refuse' %}

-- The delta if every unknown score went against the candidate, and if every one went for it.
, left_out as (
    select
        comparison,
        coalesce(sum(cases) filter (where not paired), 0)::bigint as dropped,
        {{ 'coalesce(sum(cases) filter (where problem is not null and paired), 0)' if missing == 'zero' else '0' }}::bigint as zeroed,
        {% if resolved.compares_runs %}
        coalesce(sum(cases) filter (where problem = 'missing from baseline'), 0)::bigint as added,
        coalesce(sum(cases) filter (where problem = 'missing from candidate'), 0)::bigint as retired,
        coalesce(sum(cases) filter (where starts_with(problem, 'unscored')), 0)::bigint as unscored,
        {% endif %}
        sum(coalesce(candidate_sum, 0) - coalesce(baseline_sum, 0)) / sum(cases) as known_part,
        sum(cases - baseline_cases) / sum(cases) as baseline_unknown, sum(cases - candidate_cases) / sum(cases) as candidate_unknown,
        if(dropped > 0 and {{ (resolved.aggregate == 'mean') | lower }}, {{ resolved.range[0] if resolved.range else 0 }}, null) as bottom
    from {{ tallies }}
    group by comparison
)
{% endif %}

select cases, baseline_score, candidate_score, delta, delta / nullif(abs(baseline_score), 0) as relative_delta, se,
    ci.low as ci_low, ci.high as ci_high, method, p_value,
    (z + normal_critical(1 - {{ power }})) * nullif(se, 0) as mde, improved, worsened, cases - coalesce(improved + worsened, rose + fell) as tied,
    {% if missing == 'refuse' %}
    0::bigint as dropped, 0::bigint as zeroed, null::double as worst_delta, null::double as best_delta,
    {% else %}
    dropped, zeroed,
    {% for name, sign in [('worst', '-gain_sign'), ('best', 'gain_sign')] %}
    known_part + bottom * (candidate_unknown - baseline_unknown) + coalesce(span, if(is_binary, 1, null))
        * case {{ sign }} when 1 then candidate_unknown when -1 then -baseline_unknown end as {{ name }}_delta,
    {% endfor %}
    {% endif %}
    baseline, candidate, dataset, metric, {{ slice }} as slice, direction, scale,
    {{ confidence }} as confidence, if(test = 'sign' and is_binary and clusters is null, 'mcnemar', test) as test,
    {% if threshold or null_arm %}
    clusters, (select min(threshold) from {{ tallies }} where comparison = tested.comparison) as threshold,
    {% else %}
    clusters, null::double as threshold,
    {% endif %}
    {% if tests_spread %}
    nullif(concat_ws(' ',
    {% endif %}
    {% if resolved.aggregate != 'mean' or resolved.over_repeats %}
    reason,
    {% elif needs_t %}
    case
        when method = 't' and not all_equal and ci.high = delta + least_margin
            then 'Few cases differ, so the interval is held to the width it would have if none did.'
        {% if method != 'auto' %}
        when method <> 'newcombe' and few_differ
            then 'Few cases differ, and this method''s interval is then too narrow; --method auto allows for that.'
        {% endif %}
        when ci.low is not null then null
        when draws = 1 then 'There is only one ' || if(cases = 1, 'case', 'cluster') || ', so there is no interval.'
        when all_equal then 'Every score is the same, so there is nothing to make an interval from.'
        {% if cluster %}
        when standard_error(cases, delta_sum, delta_squares, spread) is not null
            then 'Every cluster has the same mean difference, so there is nothing to make an interval from.'
        {% endif %}
        else 'The scores are too large or too small to make an interval from. Rescale them, or take logarithms.'
    end{{ '' if tests_spread else ' as reason' }},
    {% else %}
    null::varchar{{ '' if tests_spread else ' as reason' }},
    {% endif %}
    {% if tests_spread %}
    if(spread_p_value is null, null, 'Whole repeats differ by more than their cases explain, as models trained from different seeds do. '
        || 'The interval leaves that spread out{{ '; --cluster repeat tests over the repeats' if resolved.averages_repeats else '' }}.')), '') as reason,
    {% endif %}
    -- A finding needs both the test and the interval.
    if({{ 'true' if resolved.aggregate == 'quantile' else 'significant(p_value, %s)' % confidence }} and (ci.low > 0 or ci.high < 0{{ ' or ci is null' if resolved.formula else '' }}), better_or_worse(delta, gain_sign), null) as finding,
    better_or_worse(if(test = 'sign', rose - fell, delta), gain_sign) as leaning, differing, is_binary, rose, fell, span, direction_from,
    '{{ resolved.aggregate_name }}' as aggregate, {{ resolved.text('formula') }} as formula, {{ resolved.text('weigh') }} as weigh, {{ resolved.text('reduce') }} as reduce, {{ "'repeat'" if resolved.over_repeats else cluster }} as cluster, {{ resolved.origins }} as defined_by, {{ 'spread_p_value is not null' if tests_spread else 'false' }} as repeats_differ
    {% if resolved.compares_runs and missing != 'refuse' %}
    , added, retired, unscored
    {% endif %}
from {{ 'against_runs(tested, between_runs, %s) as tested' % confidence if resolved.pools_runs else 'tested' }} join (select comparison, baseline, candidate, direction, direction_from from {{ ref('_comparisons') }}) using (comparison)
{% if missing != 'refuse' %}
join left_out using (comparison)
{% endif %}
{% if tests_spread %}
left join {{ ref('_repeat_spread') }} using (comparison)
{% endif %}
order by comparison
