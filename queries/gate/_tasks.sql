/*
help = "The tasks that are not slices and have 5 or more scored cases in the baseline: how many the candidate `kept`, and how those moved."
materialize = true

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with before as (
    select series_key, case_key, score, coalesce(task, case_label(slice, meta, 'task')) as name
    from {{ ref('_scored_repeats') }}
    where score is not null and if(task is null, contains(meta::varchar, '"task"'), task is distinct from slice)
    {% if slice %}
        and slice = {{ slice }}
    {% endif %}
),

cases as (
    select comparison, name, round(avg(after.score) - avg(before.score), 9) as delta
    from before
    join {{ ref('_comparisons') }} as comparisons on {{ 'list_contains(past_keys, before.series_key)' if definitions.runs.pool else 'before.series_key = baseline_key' }}
    left join (select series_key, case_key, score from {{ ref('_scored_repeats') }} where score is not null) as after
        on after.series_key = candidate_key and after.case_key = before.case_key
    where name is not null
    group by comparison, name, before.case_key
)

select comparison, name as task, count(*) as held, count(delta) as kept, avg(delta) as mean_delta,
    count(if(delta > 0, 1, null)) as rose, count(if(delta < 0, 1, null)) as fell
from cases
group by comparison, name
having count(*) >= 5
