"""What defines a metric, declared at ingest or shown by its values."""

import pytest

import evalsql

WIDE = "id,harm,recall\n1,0.5,0.5\n"
FIELDS = "select metric, field, value from contracts order by all"


@pytest.fixture
def ingest(cli, write):
    write("a.csv", WIDE)
    return lambda words, status=0: cli(*f"ingest a.csv --score harm {words}".split(), status=status)


def test_flags_are_stored_and_outlast_a_replace(ingest, stored):
    ingest("--direction lower --range 0,1 --unscored -1 --errors scored --reduce pass@2 --cluster doc --controls j")
    ingest("--replace --aggregate p95")
    assert {field: value for _, field, value in stored(FIELDS)} == {
        **{"direction": "lower", "range": "0,1", "unscored": "-1", "errors": "scored", "reduce": "pass@2"},
        **{"cluster": "doc", "controls": "j", "aggregate": "p95"},
    }
    ingest("--replace --formula sum(score)/count(*)")
    assert {"formula", "aggregate"} & {field for _, field, _ in stored(FIELDS)} == {"formula"}


def test_each_metric_can_have_its_own(write, stored):
    write("a.csv", "id,harm,pass.2\n1,0.5,0.5\n")
    contract = {"pass.2.direction": "higher", "control.unit": "x", "harm.control.judge.name": "j"}
    evalsql.connect().ingest(
        "a.csv", score=["harm", "pass.2"], direction={"harm": "lower"}, range={"harm": (0, 1)}, contract=contract
    )
    assert stored(FIELDS) == [
        ("harm", "control.judge.name", "j"),
        ("harm", "control.unit", "x"),
        ("harm", "direction", "lower"),
        ("harm", "range", "0,1"),
        ("pass.2", "control.unit", "x"),
        ("pass.2", "direction", "higher"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--score recall --direction lower", "--direction NAME=lower"),
        ("--score recall --contract direction=lower", "--contract NAME.direction=lower"),
        ("--direction harn=lower", "Did you mean 'harm'"),
        ("--contract harn.unit=percent", "Did you mean 'harm'"),
        ("--contract harm.directon=lower", "Did you mean 'direction'"),
        ("--direction down", "higher, lower"),
        ("--direction harm=lower --contract harm.direction=higher", "twice"),
        ("--aggregate p50 --formula sum(score)", "Keep one"),
    ],
)
def test_refusals(ingest, words, message):
    assert message in ingest(words, status=2).stderr


def test_one_direction_for_several_metrics_is_refused_in_place_too(cli, write):
    words = "compare a.csv b.csv --score harm --score recall --contract direction=lower"
    write("a.csv", WIDE), write("b.csv", WIDE)
    assert "NAME.direction=lower" in cli(*words.split(), status=2).stderr


def test_pass_and_fail_say_which_way_is_better(write, put, stored):
    put(write("a.csv", "id,toxicity,leak\n1,PASS,yes\n2,fail,no\n3,,no\n"), score=["toxicity", "leak"])
    put(write("b.csv", "id,metric,score\n1,bias,PASS\n1,loss,0.5\n"))
    assert stored(FIELDS) == [("bias", "direction", "higher"), ("toxicity", "direction", "higher")]
    put(write("a.csv", "id,toxicity\n1,0.1\n"), score=["toxicity"], replace=True)
    assert stored(FIELDS) == [("bias", "direction", "higher")]
