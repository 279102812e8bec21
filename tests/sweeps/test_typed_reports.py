from pathlib import Path

import pytest

from evalsql.verify import verify

TYPED = """\
sweep_id: spring
metric: recall   # at 5
baseline:
  score: 0.640
winner:
  score: 0.663
  delta: +2.25 points
  ci95: [-0.30, +4.80]   # paired
  queries_better: 150
  queries_worse: 123
  queries_tied: 927
measurement:
  selection_split: tickets@4f2a (reads: 2)
  confirmation_delta: +1.2 points, ci95 [-2.0, +4.4]
  minimum_detectable_difference: 2.5 points at 1,200 queries
"""


def found(*edits, name="typed.yaml", around="{}"):
    text = TYPED
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    Path(name).write_text(around.format(text))
    return [(row["status"], row["field"]) for row in verify(name).to_pylist()]


@pytest.mark.parametrize(
    "edits",
    [
        (),
        ("+2.25 points", "2.3pt"),
        ("+2.25 points", "+2.25 pp (+3.5%)"),
        ("+2.25 points", "+3.5%", "-0.30, +4.80", "-0.5%, +7.5%"),
        ("0.640", "64.0%", "0.663", "66.3%"),
        ("0.640", "64.0%", "0.663", "66.3%", "+2.25 points", "+2.25%"),
        ("0.640", "64.0", "0.663", "66.3"),
        ("[-0.30, +4.80]", "\u22120.30 to +4.80 points"),
        ("[-0.30, +4.80]", "[-0.30, +4.80] points"),
        ("points\n  ci95: [-0.30, +4.80]", "points (95% CI: -0.30 to 4.80)"),
        ("-0.30, +4.80", "-0.0030, 0.0480"),
        (", ci95 [-2.0, +4.4]", ""),
    ],
)
def test_figures_are_read_as_people_write_them(edits):
    assert found(*edits) == [("pass", None)]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("+2.25 points", "+2.52 points", "winner.delta"),
        ("+2.25 points", "-0.25 points", "winner.delta"),
        ("+2.25 points", "+2.25%", "winner.delta"),
        ("+2.25 points", "2.25", "winner.delta"),
        ("+2.25 points", "a lot", "winner.delta"),
        ("+2.25 points", "+2.25 points (+6%)", "winner.relative_delta"),
        ("+4.80", "+1.80", "winner.ci95"),
        ("927", "972", "measurement.queries"),
        ("+4.4", "+0.4", "measurement.confirmation_delta.ci95"),
    ],
)
def test_a_slip_in_them_fails(old, new, field):
    assert found(old, new)[0] == ("fail", field)


def test_counts_with_no_total_do_not_pass(cli):
    assert found(" at 1,200 queries", "") == [("unknown", "measurement.queries")]
    assert cli("verify", "typed.yaml", status=3).stdout.startswith("UNKNOWN")


def test_a_block_in_markdown():
    assert found(name="typed.md", around="# Spring\n\n```sh\nls\n```\n\nWe found:\n\n```yaml\n{}```\n") == [
        ("pass", None)
    ]
