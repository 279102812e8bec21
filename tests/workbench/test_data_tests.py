from pathlib import Path

import pytest

from evalsql.workbench import check
from evalsql.workbench.rows import Table, differences


def outcome(sql, test):
    Path("mine.sql").write_text(sql)
    Path("mine.test.toml").write_text(f'# Mine.\n[[test]]\nname = "it works"\n{test}')
    return "\n".join(map(str, check(["mine.sql"]).faults))


@pytest.mark.parametrize(
    ("cell", "value", "same"),
    [
        ("0.3", 0.1 + 0.2, True),
        ("0.5", 0.54, False),
        ("1", 1.4, False),
        ("1000", 1000.4, False),
        ("0.3333", 1 / 3, True),
        ("0.3334", 1 / 3, False),
        ("1.836e-7", 1.83645e-7, True),
        ("1e-20", 2e-20, False),
        ("9007199254740993", 9007199254740992, False),
        ("007", "7", False),
        ("", None, True),
        ("", 0, False),
        ("0", None, False),
        ("TRUE", True, True),
        ("1", True, False),
        ("0", float("nan"), False),
        ('["a", "b"]', ["a", "b"], True),
    ],
)
def test_what_a_cell_matches(cell, value, same):
    assert (differences(Table(["x"], [[cell]]), [(value,)], ordered=True) == []) == same


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ('expect = "n\\n1\\n3"', "mine.test.toml:2: The test 'it works' failed.\n    row 2: n is 2, expected 3"),
        ('expect = "n\\n1"', "unexpected: 2"),
        ('expect = "n"', "unexpected: 1"),
        ('expect = "n\\n1\\n2\\n2"', "missing:    2"),
        ('expect = "n\\n2\\n1"', "in another order"),
        ('expect = "nn\\n1"', "Did you mean 'n'"),
        ('refusal = "boom"', "should have been refused"),
        ('expect = "n\\n1,2"', "2 cells under 1 column"),
        ('expect = "n"\nparams.top = 1', "no parameter 'top'"),
        ('expect = "n"\ngiven.reslts = "a\\n1"', "Did you mean 'results'"),
        ('expect = "n"\ngiven.results = "arm,case_id,score\\na,q,high"', "given.results"),
        ('expcet = "n"', "Did you mean 'expect'"),
        ("", "either `expect`"),
    ],
)
def test_a_failing_test_says_how(test, message):
    assert message in outcome("select unnest([1, 2]) as n", test)


def test_rows_can_come_in_any_order():
    assert outcome("select unnest([1, 2]) as n", 'expect = "n\\n2\\n1"\nordered = false') == ""


def test_a_refusal_must_be_the_one_expected_and_not_a_fault_of_the_test():
    assert outcome("select error('boom')", 'refusal = "boom"') == ""
    assert 'refused without "bang"' in outcome("select error('boom')", 'refusal = "bang"')
    assert "failed" in outcome("select 1", 'refusal = "table"\ngiven.nope = "a\\n1"')
