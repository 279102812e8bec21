/*
help = "For binary scores: changed outputs, changed correctness and net gain, as three separate counts."
guards = ["_binary_guard", "_pair_options"]
*/
with cells as (
    select
        sum(cases)::bigint as cases,
        sum(rose)::bigint as rose,
        sum(fell)::bigint as fell,
        sum(baseline_sum - fell)::bigint as both_one,
        sum(cases - baseline_sum - rose)::bigint as both_zero
    from {{ ref('_sound_tallies', by=none, cluster=none) }}
    where paired
)

-- Where lower is better, a right answer scores 0.
select
    cases,
    if(gain_sign > 0, both_one, both_zero) as both_right,
    if(gain_sign > 0, fell, rose) as regressions,
    if(gain_sign > 0, rose, fell) as improvements,
    if(gain_sign > 0, both_zero, both_one) as both_wrong,
    if(gain_sign > 0, both_zero_changed, both_one_changed) as both_wrong_changed,
    if(gain_sign > 0, both_one_changed, both_zero_changed) as both_right_changed,
    outputs_changed,
    improvements - regressions as net,
    rose + fell as discordant,
    -- The same output scored differently points at the grader, and is what makes the counts reconcile.
    discordant + both_wrong_changed + both_right_changed - outputs_changed as same_output_rescored
from cells
cross join {{ ref('_comparisons') }}
cross join {{ ref('_output_changes', by=none, cluster=none) }}
