/*
help = "The cases that are no news: those with a note, and the flaky ones."
materialize = true
*/
with cases as materialized (
    select case_key, min(case_id) as case_id, min(lowest) as lowest, max(highest) as highest, max(lowest) as top_low, min(highest) as bottom_high,
        count(*) as arms
    from {{ ref('_case_scores', by=none, cluster=none) }}
    {% if resolved.pools_runs %}
    where series_key in (select unnest([baseline_key, candidate_key]) from {{ ref('_comparisons') }})
    {% endif %}
    group by case_key
)

-- A case that is both counts as noted.
select case_key, max(why) as why
from (
    select case_key, 'noted' as why
    from cases
    join {{ ref('_notes') }} using (case_id)
    join {{ ref('_comparisons') }} using (dataset, metric)
    left join arms on arm = candidate
    -- A case that moves in a run made after it was noted as fixed is news again.
    where note_status <> 'fixed' or coalesce(started_at <= noted_at, true)

    union all

    -- Its repeats vary, and both arms' scores meet. For binary scores that is any case whose repeats disagree.
    select case_key, 'flaky' from cases where arms = 2 and highest - lowest > _tolerance_of(lowest, highest) and top_low <= bottom_high
    {% if definitions.runs.name %}

    union all

    -- `broken` calls it flaky over the runs of the baseline's name.
    select case_key, 'flaky'
    from {{ ref('_streaks', name=definitions.run_name, slice=none, cluster=none, confidence=0.95) }}
    semi join {{ ref('_comparisons') }} using (dataset, metric)
    where status = 'flaky'
    {% endif %}
    {% if resolved.has_data and has_rows(ref('_earlier_history')) %}

    union all

    -- Likewise over the runs of the candidate's name.
    select case_key, 'flaky'
    from {{ ref('_streaks', name=candidate.without_run) }}
    semi join {{ ref('_comparisons') }} using (dataset, metric)
    semi join cases using (case_key)
    where status = 'flaky'
    {% endif %}
    {% if null_arm %}

    union all

    select case_key, 'flaky'
    from {{ ref('_case_pairs', using={'_requested': '_reruns'}, by=none, cluster=none) }}, {{ ref('_thresholds', by=none, cluster=none) }}
    where delta is not null and movement(delta, gain_sign, threshold, tie) <> 'tied'
    {% endif %}
)
group by case_key
