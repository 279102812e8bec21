/*
help = "Each case that varied on a pass-or-fail metric, and whether its latest results in a row, since `run`, are too many for chance."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with varying as (
    select
        series, dataset, metric, gain_sign, case_key, case_id, first_run + len(scores) - 1 as last_run, scored, mean,
        list_reverse(scores) as newest_first, list_any_value(newest_first) as latest,
        newest_first[:list_position(newest_first, 1 - latest) - 1] as streak
    from {{ ref('_case_histories') }}
    join (select distinct series, dataset, metric, gain_sign from {{ ref('_history_runs') }}) using (dataset, metric)
    anti join (select dataset, metric from {{ ref('_case_histories') }} where not is_binary) using (dataset, metric)
    where lowest < highest
),

tested as (
    select
        * exclude (newest_first, streak), list_count(streak) as in_a_row, round(scored * if(latest = 1, mean, 1 - mean))::bigint as alike,
        last_run - len(streak) + list_position(list_reverse(streak), latest) as run, streak_test(in_a_row, alike, scored) as streak_p_value,
        -- A streak of either kind would have been tested.
        least(1, 2 * streak_p_value) as p_value
    from varying
)

select
    *, if(latest = 1, 1, -1) as way,
    -- A case that was flaky before may have begun its streak this many runs early by chance. One with no score begins it late.
    run - 2 as earliest_cause, run + 2 + if(alike = in_a_row, 0, least(30, ln(0.01) / ln((alike - in_a_row) / (scored - in_a_row)))) as latest_cause,
    case
        when significant(p_adjusted, {{ confidence }})
            then case way * gain_sign when -1 then 'broke' when 1 then 'fixed' else better_or_worse(way, null) end
        when alike = in_a_row then 'too recent'
        else 'flaky'
    end as status
from benjamini_hochberg(tested)
