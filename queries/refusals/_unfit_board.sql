/*
help = "Refuses a leaderboard with under two arms, no one metric for a dataset, or an arm that lacks a dataset. Notes what is left out."
*/
with entries as (
    from {{ ref('_board_entries') }}
),

wanted as (
    select arm, dataset, metric
    from _series
    where dataset = coalesce({{ dataset }}, dataset)
        {% for column, wanted in [('arm', arms), ('dataset', datasets)] if wanted %}
        and list_contains({{ wanted }}, {{ column }})
        {% endfor %}
        {% if sweep %}
        and arm in (select arm from arms where sweep = {{ sweep }})
        {% endif %}
),

-- What was asked for by name must be on the board.
grid as (
    select arm, dataset, series_key is not null as is_held
    from ({{ 'select distinct unnest(%s) as arm' % arms if arms else 'select distinct arm from entries' }})
    cross join ({{ 'select distinct unnest(%s) as dataset' % datasets if datasets else 'select distinct dataset from entries' }})
    left join entries using (arm, dataset)
),

facts as (
    select
        (select count(distinct arm) from entries) as arms,
        (select list(distinct sweep) from arms) as sweeps,
        (select list(quoted(dataset) || ' has ' || metrics order by dataset) from (
            select dataset, listed(list(distinct quoted(metric) order by quoted(metric)), 12) as metrics from entries where not chosen group by dataset
        )) as choices,
        (select list(quoted(arm) || ' on ' || quoted(dataset) order by arm, dataset) from grid where not is_held) as gaps,
        (select list(dataset order by dataset) from (select dataset from grid group by dataset having bool_and(is_held))) as whole_datasets,
        (select list(arm order by arm) from (select arm from grid group by arm having bool_and(is_held))) as whole_arms
)

select
    case
        when {{ sweep }} is not null and not coalesce(list_contains(sweeps, {{ sweep }}), false)
            then 'There is no sweep ' || quoted({{ sweep }}) || ' among the arms described by `evalsql ingest --into arms`.'
        when choices is not null then 'A leaderboard takes one metric from each dataset, and ' || listed(choices, 5, '; ')
            || '. Choose with --metric NAME or, where datasets are scored differently, --metrics NAME,NAME.'
        when gaps is not null and arms > 0 then concat(
            'Every arm needs results on every dataset, and there are none of ', listed(gaps), '. Ingest them',
            ', or keep to the datasets that all arms have with ' || if(len(whole_datasets) > 12, '--datasets', as_flag('datasets', whole_datasets)),
            ', or to the arms that have them all with ' || case when len(whole_arms) > 12 then '--arms' when len(whole_arms) > 1 then as_flag('arms', whole_arms) end,
            if(whole_datasets is null and coalesce(len(whole_arms), 0) < 2, ', or choose with --arms and --datasets.', '.'))
        when arms < 2 then 'A leaderboard needs two arms, and the chosen results have ' || if(arms = 0, 'none', 'one')
            || '. `evalsql run summary` shows what each arm holds.'
    end as refusal,
    null as note
from facts
{% for column in ['arm', 'dataset'] %}

union all

select null, 'Left out ' || counted(count(*), '{{ column }}') || ' without the chosen metric: ' || listed(list(quoted({{ column }}) order by {{ column }})) || '.'
from (select distinct {{ column }} from wanted anti join entries using ({{ column }}))
having count(*) > 0
{% endfor %}
