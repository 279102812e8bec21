from pathlib import Path

import numpy
import pandas
import pytest
from builders import binary, pick, row, rows, stored
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evalsql import EvalsqlError, connect

TICKETS = {"baseline": "v1", "candidate": "v2"}


@pytest.fixture
def tickets(fixtures):
    database = connect()
    database.ingest(fixtures / "tickets.csv")
    return database


def test_the_worked_slices(tickets):
    assert [
        pick(each, "slice cases improved worsened p_adjusted") for each in rows(tickets, "discordance", **TICKETS)
    ] == [
        ("billing/plain-question", 174, 33, 2, approx(1.83645e-07, rel=1e-5)),
        ("refunds/out-of-window", 31, 1, 19, approx(1.60217e-04, rel=1e-5)),
        ("warranty/edge-case", 22, 0, 12, approx(1.46484e-03, rel=1e-5)),
        ("tracking/status", 118, 5, 4, 1),
        ("other", 155, 2, 2, 1),
    ]
    assert row(tickets, "delta", **TICKETS)["p_value"] == approx(0.911072, abs=5e-7)


def test_small_graded_slices_use_the_sign_test_and_large_ones_t():
    random = numpy.random.default_rng(2)
    before = random.random(59)
    after = before + random.normal(0.1, 0.2, 59)
    found = rows(stored({"a": before, "b": after}, slice=["large"] * 30 + [None] * 29), "discordance")
    large = stats.ttest_rel(after[:30], before[:30])
    raw = [large.pvalue, stats.binomtest(int((after > before)[30:].sum()), 29).pvalue]
    assert [each["slice"] for each in found] == ["large", None]
    assert [each["p_value"] for each in found] == approx(raw)
    assert [each["p_adjusted"] for each in found] == approx(list(multipletests(raw, method="holm")[1]))
    assert pick(found[0], "ci_low ci_high") == approx(tuple(large.confidence_interval()))


def test_by_groups_on_a_meta_key_and_a_slip_is_an_error():
    database = stored({"a": [0, 0, 1], "b": [1, 1, 1]}, language=["fr", "fr", "de"])
    assert [pick(each, "slice cases net") for each in rows(database, "discordance", by="language")] == [
        ("fr", 2, 2),
        ("de", 1, 0),
    ]
    with pytest.raises(EvalsqlError, match="Did you mean 'language'"):
        rows(database, "discordance", by="langauge")


def test_the_worked_cost(tickets, fixtures):
    tickets.ingest(fixtures / "ticket_costs.csv", into="slice_costs")
    found = rows(tickets, "cost_weighted", **TICKETS)
    assert [each["weighted_net"] for each in found] == [-360, -180, 31, 1, 0]

    frame = pandas.read_csv(fixtures / "tickets.csv").merge(pandas.read_csv(fixtures / "ticket_costs.csv"))
    weighted = frame.assign(value=frame.score * frame.cost).pivot(index="case_id", columns="arm", values="value")
    low, high = stats.ttest_rel(weighted.v2, weighted.v1).confidence_interval()
    assert {each["total"] for each in found} == {-508}
    assert pick(found[0], "total_ci_low total_ci_high") == approx((500 * low, 500 * high))


def test_a_slice_without_a_cost_needs_a_default(tickets):
    Path("costs.csv").write_text("Slice,Cost\nrefunds/out-of-window,20\nwarranty/edge-case,15\n")
    with pytest.raises(EvalsqlError, match=r"no cost for 'billing/plain-question', 'other'.*--default-cost"):
        rows(tickets, "cost_weighted", costs="costs.csv", **TICKETS)
    assert rows(tickets, "cost_weighted", costs="costs.csv", default_cost=1, **TICKETS)[0]["total"] == -508


@pytest.mark.parametrize("lines", ["other,1\nother,2", "other,-1", "other,high", "other,nan"])
def test_a_faulty_cost_is_refused_even_with_a_default(tickets, lines):
    Path("costs.csv").write_text(f"slice,cost\n{lines}\n")
    with pytest.raises(EvalsqlError, match="'other'"):
        rows(tickets, "cost_weighted", costs="costs.csv", default_cost=1, **TICKETS)


def test_a_cost_file_without_its_columns_is_refused_by_name(tickets):
    Path("costs.csv").write_text("slice,minutes\nother,1\n")
    with pytest.raises(EvalsqlError, match="--costs has no column 'cost'; its columns are 'slice', 'minutes'"):
        rows(tickets, "cost_weighted", costs="costs.csv", **TICKETS)


def test_cost_follows_the_direction():
    database = stored(binary(5, 3, 1, 5), contract={"direction": "lower"})
    found = row(database, "cost_weighted", default_cost=10)
    assert pick(found, "net weighted_net total") == (2, 20, 20)
    assert found["total_ci_low"] < 20 < found["total_ci_high"]


@pytest.mark.parametrize("dear_score", [0, 1])
def test_with_no_movement_the_cost_interval_allows_for_a_flip_in_the_dearest_slice(dear_score):
    scores = [1] * 20 + [dear_score] * 10
    database = stored({"a": scores, "b": scores}, slice=["cheap"] * 20 + ["dear"] * 10)
    Path("costs.csv").write_text("slice,cost\ncheap,19\ndear,20\n")
    z = stats.norm.isf(0.025)
    bound = 30 * 20 * z**2 / (30 + z**2)
    first, _ = rows(database, "cost_weighted", costs="costs.csv")
    assert pick(first, "total total_ci_low total_ci_high") == approx((0, -bound, bound))


def test_a_summary_refuses_a_mistyped_column():
    database = stored({"a": [1, 0]}, topic=["x", "y"])
    assert database.run("summary", by="topic").num_rows == 2
    with pytest.raises(EvalsqlError, match="Did you mean 'topic'"):
        database.run("summary", by="topik")
