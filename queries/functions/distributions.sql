-- DuckDB has no distribution functions. These agree with SciPy to 1e-8.

-- The chance of at least this many successes, where each trial succeeds at the given odds. `terms` cuts the sum short.
create macro binomial_tail(successes, failures, odds, terms := null) as
    case when successes = 0 then 1 when successes + failures > 0 then least(1, list_sum([exp(
        lgamma(successes + failures + 1) - lgamma(successes + _k + 1) - lgamma(failures - _k + 1)
        + (successes + _k) * ln(odds) - (successes + failures) * ln(1 + odds))
    for _k in range(least(failures, terms)::bigint + 1)])) end;

-- The standard normal density.
create macro normal_density(z) as exp(-z * z / 2) / sqrt(2 * pi());

-- A node of the double-exponential rule, which integrates from 0 to infinity as a sum over k from -39 to 52.
create macro _node(k) as exp(k / 12 - exp(-k / 12));

-- The weight of that node.
create macro _weight(k) as _node(k) * (1 + exp(-k / 12)) / 12;

-- The chance that a standard normal is above z, for z of at least 0.
create macro _normal_tail(z) as
    list_sum([_weight(_k) * normal_density(z + _node(_k) / (1 + z)) for _k in range(-39, 53)]) / (1 + z);

-- The chance that a standard normal is at most z.
create macro normal_cdf(z) as abs((z > 0)::int - _normal_tail(abs(z)));

-- The z with this much probability above it, for a tail of at most one half: normal_critical(0.025) is 1.96.
create macro normal_critical(tail) as list_reduce(range(9)::double[], lambda _z, _newton_step:
    _z + 2 * ln(_normal_tail(_z) / tail) / (_z + sqrt(_z * _z + 8 / pi())), sqrt(-2 * ln(2 * tail)));

-- The two-sided p-value of Student's t: Craig's (1991) integral for the normal, averaged over the chi-squared.
create macro t_p_value(t, df) as [if(t = 0, 1, list_sum([
    pow(1 + pow(t * cosh(sinh((_k + 0.5e0) / 24) / _steepness), 2) / df, -df / 2)
        * cosh((_k + 0.5e0) / 24) / cosh(sinh((_k + 0.5e0) / 24) / _steepness)
    for _k in range(100)]) / (12 * pi() * _steepness)) for _steepness in [1 + least(abs(t), sqrt(df))]][1];

-- The t whose two-sided p-value is alpha: t_critical(0.05, 29) is 2.05. Newton's steps are taken in its logarithm.
create macro t_critical(alpha, df) as list_reduce(range(14)::double[], lambda _t, _newton_step:
    _t * pow(t_p_value(_t, df) / alpha, 2 * (1 + _t * _t / df) / _t / (_t + sqrt(_t * _t + 8 / pi()))),
    sqrt(-2 * ln(alpha)));

-- The beta distribution's lower tail at x, given as odds x / (1 - x) of at most a / b. It is integrated on the logit scale.
create macro _beta_tail(odds, a, b) as [
    exp(lgamma(a + b) - lgamma(a) - lgamma(b) - a * ln(1 + 1 / odds) - b * ln(1 + odds)) * _scale * list_sum([
        _weight(_k) * exp(-a * _scale * _node(_k) - (a + b) * ln((1 + odds * exp(-_scale * _node(_k))) / (1 + odds)))
        for _k in range(-39, 53)
    ]) for _scale in [(1 + odds) / (a - b * odds + sqrt((a + b) * odds))]][1];

-- The upper tail of the F distribution.
create macro f_p_value(f, numerator_df, denominator_df) as [
    if(f >= 1, _beta_tail(_odds, denominator_df / 2, numerator_df / 2),
        1 - _beta_tail(1 / _odds, numerator_df / 2, denominator_df / 2))
    for _odds in [denominator_df / (numerator_df * f + 1e-290)]][1];

-- The gamma distribution's tail beyond x, on the `side` (-1 or 1) that is away from its mean. It is integrated on the log scale.
create macro _gamma_tail(x, shape, side) as [
    exp(shape * ln(x) - x - lgamma(shape)) * abs(_scale) * list_sum([
        _weight(_k) * exp(shape * _scale * _node(_k) - x * (exp(_scale * _node(_k)) - 1)) for _k in range(-39, 53)
    ]) for _scale in [side / (abs(x - shape) + sqrt(x) + if(side > 0, 1, 0))]][1];

-- The upper tail of the chi-squared distribution.
create macro chi_squared_p_value(statistic, df) as case
    when statistic >= df then _gamma_tail(statistic / 2, df / 2, 1)
    when statistic > 0 then 1 - _gamma_tail(statistic / 2, df / 2, -1)
    when statistic <= 0 and df > 0 then 1 end;
