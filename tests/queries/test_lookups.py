"""Grouping, choosing and pricing cases by the analyst's own tables. pandas and SciPy give the expected values."""

import random
from pathlib import Path

import duckdb
import pandas
import pytest
from builders import pick, row, rows
from pytest import approx
from scipy import stats

import evalsql
from evalsql import EvalsqlError

chance = random.Random(1)
CASES = pandas.DataFrame(
    {"case_id": f"{n:03}", "slice": "xy"[n % 2], "Customer ID": n % 7, "a": chance.random(), "b": chance.random()}
    | {"tier": chance.choice(["gold", "free"]), "price": round(chance.random() * 50, 2)}
    for n in range(90)
)
DELTA = CASES.b - CASES.a


@pytest.fixture
def db():
    database = evalsql.connect()
    results = CASES.melt(["case_id", "slice", "Customer ID"], ["a", "b"], "arm", "score")
    database.ingest(pandas.concat([results.assign(repeat=n) for n in range(2)]))
    # Each row twice, and some cases not at all.
    database.ingest(pandas.concat([CASES[["case_id", "tier", "price"]][10:]] * 2), into="owners")
    return database


def test_a_join_neither_doubles_nor_loses_a_case(db, caplog):
    groups = DELTA.groupby(CASES.tier.where(CASES.index >= 10, "none"))
    found = {each["slice"] or "none": pick(each, "cases delta") for each in rows(db, "discordance", by="owners.tier")}
    assert found == {name: (len(each), approx(each.mean())) for name, each in groups}
    assert "owners.tier has no value for 10 of the 90 cases, such as '000', when joined on case_id." in caplog.text
    assert len(rows(db, "pairs", where="owners.tier=gold")) == groups.size()["gold"]
    assert sum(each["cases"] for each in rows(db, "discordance", by="owners.price,slice")) == 90
    with duckdb.connect(db.path, read_only=True) as client:
        shown = client.execute(db.show("discordance", baseline="a", candidate="b", by="owners.tier")).df()
    assert sorted(shown.cases) == sorted(groups.size())


def test_a_table_joins_on_any_columns_that_the_cases_have(db):
    table = pandas.DataFrame(
        {"customer_id": float(n), "slice": each, "plan": f"{each}{n % 2}"} for n in range(7) for each in "xy"
    )
    # `cases` is also the name of a step in built-in queries.
    db.ingest(table, into="cases")
    expected = CASES.groupby(CASES["slice"] + (CASES["Customer ID"] % 2).astype(str)).size().to_dict()
    assert {each["slice"]: each["cases"] for each in rows(db, "discordance", by="cases.plan")} == expected
    assert pick(row(db, "delta", cluster="cases.plan"), "cases clusters") == (90, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "case_id,tier\n001,gold\n001,free",
            r"t.tier is both 'free' and 'gold' for case_id=001.*one row for each case_id",
        ),
        ("id,tier\n1,gold", "none of these cases, such as '000', when joined on id. It has one for id=1"),
        ("case_id,dataset,tier\n001,other,gold", "none of these cases.*joined on dataset and case_id"),
        ("ticket,tier\n001,gold", "Nothing joins t to the cases.*'Customer ID'.*--map case_id=COLUMN"),
        ("case_id,tiers\n001,gold", "no column of t called 'tier'. Did you mean 'tiers'"),
    ],
)
def test_a_table_that_cannot_group_the_cases_is_refused(db, text, message):
    Path("t.csv").write_text(text)
    db.ingest("t.csv", into="t")
    with pytest.raises(EvalsqlError, match=message):
        rows(db, "discordance", by="t.tier")
    with pytest.raises(EvalsqlError, match=message):
        db.run("summary", by="t.tier")


def check_total(found, costs):
    weighted = DELTA * costs
    low, high = stats.ttest_1samp(weighted, 0).confidence_interval()
    assert pick(found[0], "total total_ci_low total_ci_high") == approx((weighted.sum(), 90 * low, 90 * high))
    expected = {
        name: approx((45, costs[each.index].mean(), each.sum())) for name, each in weighted.groupby(CASES["slice"])
    }
    assert {each["slice"]: pick(each, "cases cost weighted_net") for each in found} == expected


def test_costs_case_by_case(db):
    with pytest.raises(EvalsqlError, match=r"Some cases of 'x', 'y' have no cost.*--default-cost"):
        rows(db, "cost_weighted", costs="owners.price")
    with pytest.raises(EvalsqlError, match=r"--costs owners\.COLUMN"):
        rows(db, "cost_weighted", costs="owners")
    with pytest.raises(EvalsqlError, match=r"A cost is a number of at least 0\. Correct 'free', 'gold'"):
        rows(db, "cost_weighted", costs="owners.tier", default_cost=1)
    check_total(
        rows(db, "cost_weighted", costs="owners.price", default_cost=3), CASES.price.where(CASES.index >= 10, 3)
    )
    # A case's cost is not its slice's, even where the table gives a slice only one.
    dear = pandas.DataFrame({"case_id": ["004"], "slice": ["x"], "cost": [9]})
    check_total(rows(db, "cost_weighted", costs=dear, default_cost=1), (CASES.case_id == "004") * 8 + 1)


def test_costs_by_another_key_from_a_file_or_a_table(db):
    Path("fees.csv").write_text("Customer ID,cost,remark\n" + "".join(f"{n},{n * 1.5},x\n" for n in range(7)))
    db.ingest("fees.csv", into="fees")
    for costs in ("fees", "fees.csv"):
        check_total(rows(db, "cost_weighted", costs=costs), CASES["Customer ID"] * 1.5)
    page = db.compare("a", "b", costs=Path("fees.csv").resolve(), by="owners.tier").render("html")
    assert "Weighted by the given costs" in page
    assert str(Path.cwd()) not in page


def test_any_table_parameter_takes_an_own_table(db):
    Path("n.sql").write_text('/*\n[params]\nt = { type = "table" }\n*/\nselect count(*) as n from {{ t }}')
    assert db.run("n.sql", t="owners").to_pylist() == [{"n": 160}]
