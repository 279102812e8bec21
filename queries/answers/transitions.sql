/*
help = "For binary scores: changed outputs, changed correctness and net gain, as three separate counts."
materialize = true
guards = ["_graded_scores", "_unknown_direction", "_unranked_cases"]
accepts = "delta"
*/
with cells as (
    select
        dataset, metric, gain_sign,
        sum(cases)::bigint as cases,
        sum(worsened)::bigint as regressions,
        sum(improved)::bigint as improvements,
        sum(baseline_sum - fell)::bigint as both_one,
        sum(cases - baseline_sum - rose)::bigint as both_zero
    from {{ ref('tallies', by=none, cluster=none) }}
    where paired
    group by dataset, metric, gain_sign
)

-- Where lower is better, a right answer scores 0.
select
    cases,
    if(gain_sign > 0, both_one, both_zero) as both_right,
    regressions,
    improvements,
    if(gain_sign > 0, both_zero, both_one) as both_wrong,
    if(gain_sign > 0, both_zero_changed, both_one_changed) as both_wrong_changed,
    if(gain_sign > 0, both_one_changed, both_zero_changed) as both_right_changed,
    outputs_changed,
    improvements - regressions as net,
    improvements + regressions as discordant,
    -- The same output scored differently points at the grader. With the last column, it makes the counts reconcile.
    discordant + both_one_changed + both_zero_changed - outputs_changed - moved_without_output as same_output_rescored,
    moved_without_output
from cells
left join {{ ref('_changed_outputs') }} using (dataset, metric)
order by dataset, metric
