/*
help = "The delta on every dataset and metric that two arms share, or the `problem` that stands in its way."
materialize = true
split = { list = "_shared", order = "dataset, metric" }
*/
with problems as (
    select dataset, metric, string_agg(problem, ' ' order by problem) as problem
    from (
        select dataset, metric, string_agg(problem, '; ' order by problem) || '. ' || remedy || '.' as problem
        from {{ ref('_problems', using={'_requested': '_shared'}, by=resolved.weigh_by) }}
        join {{ ref('_comparisons', using={'_requested': '_shared'}) }} using (comparison)
        where not waived
        group by dataset, metric, remedy
    )
    group by dataset, metric
),

-- What the mean hides: see `_other_views`.
views as (
    select dataset, metric, bool_or(finding = 'worse') as hides_loss, bool_or(finding = 'better') as hides_gain,
        bool_or(starts_with(view, 'when')) as weights_disagree, string_agg(finding || ' ' || view, ', ' order by view) as also
    from {{ ref('_other_views', using={'_requested': '_shared'}, by=none) }}
    anti join problems using (dataset, metric)
    group by dataset, metric
),

sound as (
    select * from {{ ref('delta', using={'_requested': '_shared'}) }} anti join problems using (dataset, metric)
    {% if null_arm %}
    where is_binary or (dataset, metric) in (
        select (dataset, metric) from {{ ref('_thresholded_tallies', using={'_requested': '_shared'}, by=none) }} where has_rerun
    )
    {% endif %}
)

select
    dataset, metric, comparisons.baseline, comparisons.candidate, comparisons.direction, comparisons.direction_from,
    sound.* exclude (dataset, metric, baseline, candidate, direction, direction_from), hides_loss, hides_gain, weights_disagree, also,
    -- A sound pair is left out only when its threshold cannot be derived.
    coalesce(problem, if(
        cases is null, 'the baseline cannot be paired with --null-arm. `evalsql run churn_floor` says why.', null
    )) as problem
from {{ ref('_comparisons', using={'_requested': '_shared'}) }} as comparisons
left join sound using (dataset, metric)
left join views using (dataset, metric)
left join problems using (dataset, metric)
