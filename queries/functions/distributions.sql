-- DuckDB has no distribution functions. These agree with SciPy to 1e-8.
-- `[f(_x) for _x in [value]][1]` names a value, so that it is computed once.

-- The nodes and weights that integrate a smooth, falling function from 0 to infinity: the double-exponential rule.
create macro _nodes() as
    [[exp(_k / 12 - exp(-_k / 12)), exp(_k / 12 - exp(-_k / 12)) * (1 + exp(-_k / 12)) / 12] for _k in range(-39, 53)];

-- The standard normal density.
create macro normal_density(z) as exp(-pow(z, 2) / 2) / sqrt(2 * pi());

-- The normal's upper tail over its density, for z >= 0.
create macro _mills_ratio(z) as
    list_sum([_node[2] * exp(-_node[1] / (1 + z) * (z + _node[1] / (1 + z) / 2)) for _node in _nodes()]) / (1 + z);

-- The chance that a standard normal is at most z.
create macro normal_cdf(z) as
    [(_z > 0)::int + if(_z > 0, -1, 1) * normal_density(_z) * _mills_ratio(abs(_z)) for _z in [z::double]][1];

-- The z with this much probability above it, for a tail of at most one half: normal_critical(0.025) is 1.96.
create macro normal_critical(tail) as list_reduce([sqrt(-2 * ln(2 * tail)), 1, 2, 3, 4, 5, 6], lambda _z, _newton_step:
    [_z + _ratio * ln(_ratio * normal_density(_z) / tail) for _ratio in [_mills_ratio(_z)]][1]);

-- x^a (1 - x)^b / B(a, b), from the odds x / (1 - x), which keep their precision at both ends.
create macro _beta_kernel(odds, a, b) as exp(lgamma(a + b) - lgamma(a) - lgamma(b) - a * ln(1 + 1 / odds) - b * ln(1 + odds));

-- The beta distribution's lower tail, for odds below a / b. It is integrated on the logit scale.
create macro _beta_tail(odds, a, b) as [_beta_kernel(odds, a, b) * _scale * list_sum([
    _node[2] * exp(-a * _scale * _node[1] - (a + b) * ln((1 + odds * exp(-_scale * _node[1])) / (1 + odds))) for _node in _nodes()
]) for _scale in [(1 + odds) / (a - b * odds + sqrt((a + b) * odds))]][1];

-- The regularised incomplete beta function at x, given as the odds x / (1 - x).
create macro incomplete_beta(odds, a, b) as [
    [[[abs(_is_upper::int - _beta_tail(_odds, _a, _b)) for _odds in [if(_is_upper, 1 / odds, odds)::double]][1]
    for _a in [if(_is_upper, b, a)::double]][1] for _b in [if(_is_upper, a, b)::double]][1] for _is_upper in [odds * b > a]][1];

-- The upper tail of the F distribution.
create macro f_p_value(f, numerator_df, denominator_df) as
    incomplete_beta(denominator_df / (numerator_df * f + 1e-290), denominator_df / 2, numerator_df / 2);

-- The two-sided p-value of Student's t.
create macro t_p_value(t, df) as f_p_value(pow(t, 2), 1, df);

-- The t whose two-sided p-value is alpha: t_critical(0.05, 29) is 2.05.
create macro t_critical(alpha, df) as list_reduce([sqrt(-2 * ln(alpha)), 1, 2, 3, 4, 5, 6, 7, 8], lambda _t, _newton_step:
    [_t * pow(_p / alpha, _p / 2 / _beta_kernel(df / _t / _t, df / 2, 0.5)) for _p in [t_p_value(_t, df)]][1]);

-- The chance of at least this many successes, where each trial succeeds at the given odds.
create macro binomial_tail(successes, failures, odds) as if(successes = 0, 1, incomplete_beta(odds, successes, failures + 1));
