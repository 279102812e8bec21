/*
help = "All that the gate's rules read about each dataset and metric."
materialize = true
split = { order = "dataset, metric" }

[params]
min_case_score = { type = "float", required = false, help = "Each case of the candidate scores at least this, as the mean of its repeats; else fail." }
no_slice_regression = { type = "bool", help = "No slice is significantly worse; else fail." }
max_unscored = { type = "float", default = 0.05, min = 0, max = 1, help = "At most this share of either arm has no score; else unknown. Always applies." }
*/
{% set lost_half = 'delta <> 0 and -gain_sign * delta >= score_range / 2 - tolerance(score_range)' %}
with pairs as (
    from {{ ref('_overview_rows') }} join {{ ref('_collapses') }} using (comparison)
),

-- A floor or a ceiling is about the candidate, whatever the baseline failed to score.
own_scores as (
    select comparison, {{ 'fsum(candidate_sum) / nullif(sum(candidate_cases), 0)' if resolved.aggregate == 'mean' and missing != 'refuse' else 'null::double' }} as own_score
    from {{ ref('tallies', by=none) }}
    group by comparison
),

collapsed_tasks as (
    {% if has_rows(ref('_tasks')) %}
    select comparison, listed(list(task || ' (' || worded(mean_delta, scale) || ')' order by gain_sign * mean_delta, task)) as collapsed_tasks
    from {{ ref('_tasks') }} as tasks join pairs using (comparison)
    -- The mean of a case's repeats says how it moved only where that is its score.
    where improved is not null and reduce = 'mean' and kept < cases and _has_collapsed(
        if(gain_sign > 0, tasks.rose, tasks.fell), if(gain_sign > 0, tasks.fell, tasks.rose), -gain_sign * mean_delta, score_range)
    group by comparison
    {% else %}
    select 0 as comparison, '' as collapsed_tasks where false
    {% endif %}
)
{% if no_slice_regression %}

, slice_tests as (
    select
        comparison, count(slice) as named_slices, count(*) filter (where finding = 'worse') as worse_slices,
        min(p_adjusted) filter (where finding = 'worse') as slice_p_value,
        listed(list(slice_name(slice) order by p_adjusted, slice) filter (where finding = 'worse')) as worse_on,
        listed(list(slice_name(slice) order by slice) filter (where cases >= 5 and {{ lost_half }})) as fell_far_on,
        listed(list(slice_name(slice) order by slice) filter (
            where cases >= 5 and fell + rose > 0 and ci_low is null and coalesce(gain_sign * delta < 0, true))) as untested_on
    from {{ ref('discordance') }}
    join (select comparison, dataset, metric, gain_sign, score_range from pairs) using (dataset, metric)
    group by comparison
)
{% else %}

, slice_tests (comparison, named_slices, worse_slices, slice_p_value, worse_on, fell_far_on, untested_on) as (
    select 0, 0::bigint, 0::bigint, 1e0, '', '', '' where false
)
{% endif %}

select
    * exclude (comparison), baseline <> {{ baseline }} as is_new,
    {{ resolved.range[1] if resolved.range and not resolved.formula else 'null::double' }} as top_of_range,
    {% if resolved.aggregate in ('mean', 'macro') %}
    -- A rare collapse may be missing from the sample, so graded scores count one more case that crosses the whole range.
    sqrt(se ^ 2 + span ^ 2 / cases / nullif(cases - 1, 0)) as cautious_se,
    {% else %}
    null::double as cautious_se,
    {% endif %}
    case
        when formula is not null and cases < 30 then 'there are under 30 cases, which is too few to trust a formula''s interval'
        when formula is not null and differing < 10 then 'under 10 cases differ between the arms, which is too few to trust a formula''s interval. '
            || 'To decide on so few, use max_regressions, min_score or max_score instead'
    end as too_little,
    {{ max_unscored }} as max_unscored, {{ power }} as power,
    {% if ignore %}
    (select count(*) from {{ ref('_discounted') }} join {{ ref('_comparisons') }} as own on series_key = candidate_key
        where own.comparison = pairs.comparison) as discounted,
    {% else %}
    0::bigint as discounted,
    {% endif %}
    -- Every setting that could turn a verdict, for the policy's digest.
    [
        {% for setting in [slice, by, "'repeat'" if resolved.over_repeats else cluster, reduce, missing, match, same_unit, method, confidence, threshold.as_typed, step.as_typed] %}
        {{ setting }}::varchar,
        {% endfor %}
        ({{ null_arm }} is not null)::varchar{{ '' if adjust == 'holm' else ', ' ~ adjust }}
    ] || list_filter([
        nullif({{ max_unscored }}, 0.05)::varchar,
        'ignoring ' || list_sort({{ ignore_contract }})::varchar,
        'discounting ' || list_sort({{ ignore }})::varchar,
        {% for field in ['aggregate', 'weigh', 'formula', 'direction', 'range', 'unscored', 'errors'] if field in resolved.overridden %}
        '{{ field }} ' || {{ resolved.text(field) if field != 'direction' else 'direction' }},
        {% endfor %}
    ], lambda setting: setting is not null) as settings,
    {{ (missing == 'zero') | lower }} as counts_zero
from pairs
left join own_scores using (comparison)
left join collapsed_tasks using (comparison)
left join slice_tests using (comparison)
left join {{ ref('_lost_results') }} using (comparison)
{% if min_case_score %}
left join {{ ref('_cases_below') }} using (comparison)
{% else %}
left join (select 0 as comparison, 0::bigint as cases_below, 0::bigint as cases_unknown, 0e0 as lowest_case, '' as ids_below) using (comparison)
{% endif %}
