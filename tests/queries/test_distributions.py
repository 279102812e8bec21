import itertools

import pytest
from scipy import stats

import evalsql

DEGREES = [1, 2, 3, 5, 9, 29, 99, 499, 10_000, 999_999]


def evaluate(function, cases):
    """The function's value for each tuple of arguments."""
    arguments = ", ".join(f"arguments[{position + 1}]" for position in range(len(cases[0])))
    rows = [list(map(float, case)) for case in cases]
    sql = f"select {function}({arguments}) as value from (select unnest({rows}::double[][]) as arguments)"
    return evalsql.connect().sql(sql)["value"].to_pylist()


def agrees(function, oracle, cases):
    cases = list(cases)
    assert evaluate(function, cases) == pytest.approx([oracle(*case) for case in cases], rel=1e-8, abs=1e-280)


def test_normal_cdf():
    agrees("normal_cdf", stats.norm.cdf, [(z,) for z in (-30, -8, -1.96, -0.1, 0, 0.3, 2.5, 7)])


def test_normal_critical():
    agrees("normal_critical", stats.norm.isf, [(tail,) for tail in (0.4999, 0.25, 0.2, 0.025, 1e-4, 5e-7, 1e-12)])
    assert evaluate("normal_critical", [(0.5,)]) == pytest.approx([0], abs=1e-10)


def test_t_p_value():
    statistics = [0, 1e-6, 0.01, 0.5, 1, -1.001, 1.7, 2, 3.3, 6, 12, 30]
    agrees("t_p_value", lambda t, df: 2 * stats.t.sf(abs(t), df), itertools.product(statistics, DEGREES))


def test_t_critical():
    cases = [(alpha, df) for alpha in (0.5, 0.2, 0.05, 0.01, 1e-6, 1e-9) for df in DEGREES]
    agrees("t_critical", lambda alpha, df: stats.t.isf(alpha / 2, df), cases)


def test_f_p_value():
    agrees(
        "f_p_value", stats.f.sf, itertools.product([0.01, 0.7, 1, 1.2, 5, 21], [1, 2.7, 16, 359], [1, 9.5, 1584, 2e5])
    )


def test_chi_squared_p_value():
    shares = [0, 1e-4, 0.1, 0.9, 0.999, 1, 1.001, 1.1, 2, 9]
    cases = [(share * df, df) for share in shares for df in (0.3, 1, 4.74, 30, 999, 100_000)]
    agrees("chi_squared_p_value", stats.chi2.sf, [*cases, (60, 0.3), (900, 2)])


def test_sign_test():
    counts = [(0, 1), (0, 12), (33, 2), (41, 39), (7, 7), (10, 17), (0, 900), (5100, 4900), (500_900, 499_100)]
    agrees("sign_test", lambda rose, fell: stats.binomtest(rose, rose + fell).pvalue, counts)
    assert evaluate("sign_test", [(0, 0)]) == [1]


def test_binomial_tail():
    cases = itertools.product([0, 1, 11, 80, 2000], [0, 11, 1900], [1, 0.8])
    agrees("binomial_tail", lambda k, rest, odds: stats.binom.sf(k - 1, k + rest, odds / (1 + odds)), cases)
