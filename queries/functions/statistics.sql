-- The formulas behind the built-in queries. The distributions that they call are in distributions.sql.

-- How far apart two scores of about this size can be and still tie.
create macro tolerance(size) as 1e-9 * size;

-- How far apart these two scores can be and still tie.
create macro _tolerance_of(one, other) as tolerance(greatest(abs(one), abs(other)));

-- Whether a value is at least this bound, or short of it only by rounding.
create macro _at_least(value, bound) as value >= bound - tolerance(abs(bound));

-- Whether a case improved, worsened or tied; with no direction, whether it rose or fell. It has moved if its delta reaches the threshold or, with none, is not zero.
create macro movement(delta, gain_sign, threshold, tie) as case
    when delta = 0 or abs(delta) < threshold - tie then 'tied' when delta * gain_sign > 0 then 'improved'
    when gain_sign is not null then 'worsened' when delta > 0 then 'rose' else 'fell'
end;

-- The standard error of a mean, from its values' count, sum, sum of squares and range. Null if a double cannot hold it.
create macro standard_error(count, total, squares, spread) as if(spread between 1e-120 and 1e120,
    -- Subtracting squares cancels when values barely differ, so it is held to the least that their range allows.
    sqrt(greatest(squares - total * total / count, spread * spread / 2) / nullif(count - 1, 0) / count), null);

-- The paired rows of `tallies`, added up for each comparison and label: both scores, the delta and its standard error.
-- `draws` counts the independent cases, `all_equal` says that their deltas are one value, and scores run from `lowest` to `highest`.
create macro pooled(tallies, label := null) as table
select *, baseline_sum / cases as baseline_score, candidate_sum / cases as candidate_score, delta_sum / cases as delta,
    case when cases = 1 then null when all_equal then 0 else standard_error(cases, delta_sum, delta_squares, spread)
    end as se, cases as draws, null::bigint as clusters
from (
    select comparison, dataset, metric, gain_sign, unit, label::varchar as slice, sum(cases)::bigint as cases,
        sum(improved)::bigint as improved, sum(worsened)::bigint as worsened,
        sum(rose)::bigint as rose, sum(fell)::bigint as fell, max(delta_max) - min(delta_min) as spread,
        fsum(baseline_sum) as baseline_sum, fsum(candidate_sum) as candidate_sum,
        fsum(delta_sum) as delta_sum, fsum(delta_squares) as delta_squares,
        spread <= tolerance(max(greatest(-baseline_min, -candidate_min, baseline_max, candidate_max))) as all_equal,
        -- A slice is judged by the scale of the whole comparison.
        bool_and(bool_and(is_binary)) over whole as is_binary,
        min(min(least(baseline_min, candidate_min))) over whole as lowest,
        max(max(greatest(baseline_max, candidate_max))) over whole as highest
    from query_table(tallies) where paired group by 1, 2, 3, 4, 5, 6 window whole as (partition by comparison));

-- Like `pooled`, with each cluster as one draw and the cluster-robust (CR1) standard error, wherever `applies`.
create macro clustered(tallies, label := null, applies := true) as table
with cluster_sums as (
    select comparison, label::varchar as slice, sum(cases) as cases, fsum(delta_sum) as delta_sum
    from query_table(tallies)
    where paired and applies
    group by 1, 2, cluster
),
errors as (
    select comparison, slice, count(*) as clusters, _cluster_error(residual, cases) as se
    from (
        select *, delta_sum - cases * fsum(delta_sum) over same / sum(cases) over same as residual
        from cluster_sums
        window same as (partition by comparison, slice)
    )
    group by comparison, slice
)
select sums.* replace (
    errors.clusters as clusters,
    coalesce(errors.clusters, sums.cases) as draws,
    case
        when errors.clusters = 1 then null
        when errors.clusters is null or sums.all_equal or sums.se is null then sums.se
        when errors.se > tolerance(sums.spread / sums.cases) then errors.se
    end as se
)
from pooled(tallies, label) as sums
left join errors on errors.comparison = sums.comparison and errors.slice is not distinct from sums.slice;

-- The exact two-sided p-value of this many gains against this many losses. On binary scores it is McNemar's test.
create macro sign_test(improved, worsened) as case when abs(improved - worsened) <= 1 then 1 when improved <> worsened then
    2 * binomial_tail(greatest(improved, worsened), least(improved, worsened), 1, 4 * sqrt(improved + worsened)) end;

-- The two-sided p-value of a mean against zero, from its standard error and the number of independent draws.
create macro t_test(mean, se, draws) as t_p_value(mean / se, draws - 1);

-- How far a limit of Wilson's interval is from the share of cases that pass.
create macro _margin(passes, cases, z, side) as
    z * (sqrt(passes * (1 - passes / cases) + z * z / 4) + side * z * (0.5e0 - passes / cases)) / (cases + z * z);

-- One of Wilson's limits for a share: side is -1 for the lower and 1 for the upper.
create macro wilson(share, count, z, side) as share + side * _margin(share * count, count, z, side);

-- The correlation of two arms' binary scores, with Newcombe's correction for continuity.
create macro _phi(cases, before, after, both_pass) as coalesce(
    (both_pass * cases - before * after - least(greatest(both_pass * cases - before * after, 0), cases / 2))
    / nullif(sqrt(before * (cases - before) * after * (cases - after)), 0), 0);

-- The margin of a difference, from the margins of its two terms and their correlation.
create macro _joint_margin(one, other, phi) as sqrt(one ^ 2 - 2 * phi * one * other + other ^ 2);

-- A list of two ends, as an interval.
create macro _interval(ends) as [{low: _ends[1], high: _ends[2]} for _ends in [ends]][1];

-- The interval, low and high, of a paired difference in pass rates: Newcombe (1998), method 10. `before` and `after`
-- count the passes.
create macro newcombe(cases, before, after, rose, fell, z) as _interval([
    (after - before) / cases + _side * _joint_margin(
        _margin(after, cases, z, _side), _margin(before, cases, z, -_side),
        _phi(cases, before::double, after, before - fell)) for _side in [-1, 1]]);

-- The interval, low and high, of a mean: `critical` standard errors each way, and no less than `at_least`.
create macro t_interval(mean, se, critical, at_least := null) as
    [{low: mean - _reach, high: mean + _reach} for _reach in [greatest(critical * nullif(se, 0), at_least)]][1];

-- How far a delta could be from zero when no case is seen to differ: the scores' range, times Wilson's bound on the share that do.
create macro range_bound(score_range, draws, z) as nullif(score_range, 0) * _margin(0, draws, z, 1);

-- Why a quantile has no interval, if it has none.
create macro too_few(cases, ci) as case
    when cases < 30 or ci.low is null then 'There are too few cases to give this quantile an interval: it takes 30, and 73 for p95.'
    when ci.low = ci.high then 'Every score is the same, so there is nothing to make an interval from.'
end;

-- Whether a handful of cases differ among many ties. They then understate the spread, and a t interval with it.
create macro is_sparse(cases, differing) as differing < 10 and cases - differing >= 20;

-- The rows of a table with `p_value`, and `p_adjusted` by Holm's method, which bounds the chance of any false finding in a family.
create macro holm(tests, family := null) as table
select * exclude (_bound), if(p_value is null, null, least(1, max(_bound) over (partition by family order by p_value))) as p_adjusted
from (select *, p_value * count(p_value) over (partition by family order by p_value desc) as _bound from query_table(tests));

-- Like `holm`, by Benjamini and Hochberg's method, which bounds the expected share of false findings instead.
create macro benjamini_hochberg(tests, family := null) as table
select * exclude (_bound),
    if(p_value is null, null, min(_bound) over (partition by family order by p_value desc)) as p_adjusted
from (
    select *, p_value * count(p_value) over (partition by family)
        / count(p_value) over (partition by family order by p_value) as _bound
    from query_table(tests)
);

-- Whether a p-value is significant at the level that matches this confidence.
create macro significant(p_value, confidence) as p_value < 1 - confidence;

-- Whether a test and an interval disagree about zero. Neither can then be relied on.
create macro disagree(p_value, ci_low, ci_high, confidence) as
    coalesce(significant(p_value, confidence) <> (ci_low > 0 or ci_high < 0), false);

-- The p-value that an interval implies, where there is no test: the margin on the side of zero is taken for a normal one.
create macro implied_p_value(delta, ci_low, ci_high, confidence) as
    [2 * normal_cdf(-_z) for _z in [least(abs(delta) / if(delta > 0, delta - ci_low, ci_high - delta), 10) * normal_critical((1 - confidence) / 2)]
        if delta <> 0 and ci_low is not null][1];

-- The word for a change's sign: better or worse; rose or fell if `gain_sign` is null; null for zero.
create macro better_or_worse(change, gain_sign := 1) as case when change * gain_sign > 0 then 'better'
    when change * gain_sign < 0 then 'worse' when change > 0 then 'rose' when change < 0 then 'fell' end;

-- The t of a group's mean against that of the other cases, from the count, sum and sum of squares of the group and of all cases.
-- Neither variance is taken as less than the overall one, or a group in which nothing moved would always stand out.
create macro t_against_rest(cases, total, squares, all_cases, all_total, all_squares) as coalesce((total / cases - (all_total - total) / (all_cases - cases)) / nullif(sqrt(
    greatest(_variance(cases, total, squares), _variance(all_cases, all_total, all_squares)) / cases
    + greatest(_variance(all_cases - cases, all_total - total, all_squares - squares), _variance(all_cases, all_total, all_squares)) / (all_cases - cases)), 0), 0);

-- The degrees of freedom of that t. Null unless there are 20 cases on each side.
create macro df_against_rest(cases, all_cases) as if(least(cases, all_cases - cases) >= 20, least(cases, all_cases - cases)::double - 1, null);

-- A sample variance, from a count, a sum and a sum of squares. It is never so small that rounding could pass for an effect.
create macro _variance(count, total, squares) as greatest(squares - total * total / count, 1e-12 * squares) / (count - 1);

-- An aggregate: the degrees of freedom of a sum of variances, each with its own (Satterthwaite 1946).
create macro satterthwaite(variance, df) as fsum(variance) ^ 2 / nullif(fsum(variance ^ 2 / df), 0);

-- An aggregate: the sum, or null if any value is.
create macro _sum_of_all(value) as if(count(value) = count(*), fsum(value), null);

-- An aggregate over clusters: the cluster-robust (CR1) standard error of a mean. `residual` is a cluster's total less its cases times that mean.
create macro _cluster_error(residual, cases) as sqrt(fsum(residual * residual) * count(*) / nullif(count(*) - 1, 0)) / sum(cases);
