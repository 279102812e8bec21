-- Runs over time.

-- The interval that holds both of these.
create macro _wider(one, other) as if(one.low is null, null, {low: least(one.low, other.low), high: greatest(one.high, other.high)});

-- Tests of a run against the mean of earlier ones, each also set against the `noise` between those runs: the larger p-value and the wider interval hold.
create macro against_runs(tests, noise, confidence) as table
select tested.* replace (
    -- A flaky case that passes has risen against its mean, so signs alone would mislead.
    if(p_value is null, null, greatest(p_value, case when test = 'sign' and se > 0 then t_test(delta, se, draws) end, t_test(delta, run_se, runs))) as p_value,
    clipped(_wider(ci, t_interval(delta, run_se, (select t_critical(1 - confidence, runs - 1)))), -span, span) as ci,
    if(se is null, null, greatest(se, run_se)) as se
)
from query_table(tests) as tested
left join query_table(noise) as between_runs on between_runs.comparison = tested.comparison and between_runs.slice is not distinct from tested.slice;

-- The chance that a case's last results in a row are all of one kind, if it has this many of that kind, dealt at random over its runs.
create macro streak_test(in_a_row, alike, runs) as exp(lgamma(alike + 1) - lgamma(alike - in_a_row + 1) - lgamma(runs + 1) + lgamma(runs - in_a_row + 1));
