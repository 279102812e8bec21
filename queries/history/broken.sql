/*
help = "Each case whose result varied over the runs: whether it broke, was fixed, is flaky or changed too recently to tell, and since when."
hide_empty = ["changed", "note_status", "note", "event_at"]
guards = ["_not_pass_or_fail"]
*/
select
    streaks.case_id, runs.dataset, runs.metric, streaks.status, if(streaks.status = 'flaky', null, runs.arm) as since, changed, coalesce(is_rescored, false) as is_rescored,
    streaks.latest, streaks.in_a_row, streaks.scored as runs, streaks.mean as score, streaks.streak_p_value as p_value, streaks.p_adjusted,
    streaks.last_run < runs.runs as is_retired, note_status, note, event_at
from {{ ref('_streaks') }} as streaks
join {{ ref('_history_runs') }} as runs using (series, run)
left join {{ ref('_event_cases') }} as attributed using (series, run, case_key)
left join (select event, arm as event_at, changed, is_rescored from {{ ref('_findings') }}) using (event)
left join {{ ref('_notes') }} as notes on (notes.dataset, notes.metric, notes.case_id) = (runs.dataset, runs.metric, streaks.case_id)
order by list_position(['broke', 'fell', 'rose', 'fixed', 'too recent', 'flaky'], streaks.status), coalesce(is_rescored, false), runs.dataset, runs.metric,
    streaks.run desc, streaks.case_id
