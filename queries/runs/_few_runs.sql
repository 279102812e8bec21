/*
help = "Says where a baseline such as NAME@last7 rests on fewer runs than it names, or on too few to show the noise between runs."
*/
with used as (
    select baseline, dataset, metric, count(*) - count(differs) as runs, count(differs) as unlike, min(differs) as field
    from {{ ref('_pooled_runs') }}
    join {{ ref('_comparisons') }} using (comparison, dataset, metric)
    where baseline <> candidate
    group by all
)

select null::varchar as refusal, concat(
    quoted(baseline), ' has only ', counted(runs, 'run'),
    if(runs < {{ definitions.runs.pooled | length }}, ' for ' || listed(list(metric || ' on ' || dataset order by metric, dataset), 3), ''),
    if(unlike > 0, format(', leaving out {} with another {}', unlike, field), ''),
    if(runs < 5, '. Under 5 runs cannot show the noise that all of a run''s cases share, so the test leaves it out.', '.')
) as note
from used
where runs < greatest(5, {{ definitions.runs.pooled | length }})
group by baseline, runs, unlike, field
order by note
