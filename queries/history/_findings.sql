/*
help = "Each event with its run, and its `finding`. One that comes with a changed setting is not called better or worse."
materialize = true
*/
select
    events.*, dataset, metric, arm, started_at, time_from, "commit", scale, series_key,
    coalesce(kind || ' changed', better_or_worse(way, gain_sign)) as finding, coalesce(kind <> 'setting', false) as is_rescored,
    listed([format('{} from {} to {}', _each.name, quoted(shortened(_each.before)), quoted(shortened(_each.after))) for _each in changes], 3) as changed,
    changed_at, (select count(*) from {{ ref('_event_cases') }} where event = events.event) as cases_since, gain_sign
from {{ ref('_events') }} as events
join {{ ref('_run_summaries') }} using (series, run)
{% if has_rows(ref('_events')) %}
left join {{ ref('_changes') }} using (event)
{% else %}
cross join (select '' as changed_at, [{name: '', before: '', after: ''}] as changes, '' as kind)
{% endif %}
