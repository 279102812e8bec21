/*
help = "The tasks that are not slices, and have 5 or more scored cases in the baseline and none of them in the candidate."
materialize = true

[params]
slice = { required = false, names = "", help = "Only the cases of this slice." }
*/
with before as (
    select distinct series_key, case_key, coalesce(task, case_label(slice, meta, 'task')) as name
    from {{ ref('_scored_repeats') }}
    where score is not null and if(task is null, contains(meta::varchar, '"task"'), task is distinct from slice)
    {% if slice %}
        and slice = {{ slice }}
    {% endif %}
)

select comparison, name as task, count(distinct before.case_key) as held
from before
join {{ ref('_comparisons') }} as comparisons on {{ 'list_contains(past_keys, before.series_key)' if definitions.runs.pool else 'before.series_key = baseline_key' }}
left join (select series_key, case_key from {{ ref('_scored_repeats') }} where score is not null) as after
    on after.series_key = candidate_key and after.case_key = before.case_key
where name is not null
group by comparison, name
having count(distinct before.case_key) >= 5 and count(after.case_key) = 0
