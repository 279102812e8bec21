/*
help = "The delta of each comparison in a list, or the `problem` that stands in its way."
materialize = true
split = { order = "dataset, metric" }
*/
with problems as (
    select comparison, string_agg(problem, ' ' order by problem) as problem, string_agg(remedy, '. ' order by remedy) as remedy
    from (
        select comparison, remedy, string_agg(problem, '; ' order by problem) || '. ' || remedy || '.' as problem
        from {{ ref('_problems', by=resolved.weigh_by) }}
        where not waived
        group by comparison, remedy
    )
    group by comparison
),

-- What the mean hides: see `_other_views`.
views as (
    select dataset, metric, bool_or(finding = 'worse') as hides_loss, bool_or(finding = 'better') as hides_gain,
        bool_or(starts_with(view, 'when')) as weights_disagree, string_agg(finding || ' ' || view, ', ' order by view) as also,
        arg_min({view: view, change: change, p_value: p_value}, p_value) filter (where finding = 'worse') as hidden_loss
    from {{ ref('_other_views', by=none) }}
    group by dataset, metric
),

sound as (
    select * exclude (baseline, candidate, direction, direction_from)
    from {{ ref('delta') }}
    left join views using (dataset, metric)
    anti join (from problems join {{ ref('_comparisons') }} using (comparison)) using (dataset, metric)
    {% if null_arm %}
    where is_binary or baseline = candidate or (dataset, metric) in (select (dataset, metric) from {{ ref('_thresholded_tallies', by=none) }} where has_rerun)
    {% endif %}
)

select
    comparison, dataset, metric, baseline, candidate, direction, direction_from, gain_sign, is_usage, largest,
    sound.* exclude (dataset, metric), baseline_unscored, candidate_unscored,
    -- A sound pair is left out only when its threshold cannot be derived.
    coalesce(problem, if(
        cases is null, 'the baseline cannot be paired with --null-arm. `evalsql run churn_floor` says why.', null
    )) as problem,
    remedy
from {{ ref('_comparisons') }} as comparisons
left join sound using (dataset, metric)
left join problems using (comparison)
left join {{ ref('_unscored_shares') }} using (comparison)
