"""SQL functions, and a project that replaces a built-in or changes a default."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from builders import row, rows, stored
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from evalsql import EvalsqlError, connect
from evalsql.query.files.catalog import builtin_functions

# Per slice: cases that improved, and that worsened.
MOVERS = {"s1": (14, 3), "s2": (13, 3), "s3": (2, 11), "s4": (12, 3), "s5": (5, 5)}
P_VALUES = [stats.binomtest(up, up + down).pvalue for up, down in MOVERS.values()]


@pytest.fixture
def database():
    cases = [(name, after) for name, (up, down) in MOVERS.items() for after in [1] * up + [0] * down]
    scores = {"a": [1 - after for _, after in cases], "b": [after for _, after in cases]}
    return stored(scores, slice=[name for name, _ in cases])


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def adjusted(found):
    return [each["p_adjusted"] for each in sorted(found, key=lambda each: each["slice"])]


def test_ad_hoc_sql_calls_functions_with_no_database(cli):
    sql = "select sign_test(41, 39) as p, wilson(0.8, 50, normal_critical(0.025), -1) as low, sign_test(null, 3) as no"
    [found] = json.loads(cli("sql", sql, "--format", "json").stdout)
    low = proportion_confint(40, 50, method="wilson")[0]
    assert found == pytest.approx({"p": stats.binomtest(41, 80).pvalue, "low": low, "no": None})
    assert "no database" in cli("sql", "select sign_test(1, count(*)) from results", status=2).stderr


def test_every_function_has_help():
    assert [name for name, function in builtin_functions().items() if not function.help] == []


@pytest.mark.parametrize(("function", "method"), [("holm", "holm"), ("benjamini_hochberg", "fdr_bh")])
def test_an_adjustment_agrees_with_statsmodels(function, method):
    p_values = [0.001, 0.02, 0.02, 0.021, 0.3, 0.9, 0.9]
    tests = f"select unnest({p_values}::double[] || [null]) as p_value"
    found = connect().sql(f"with tests as ({tests}) from {function}(tests) order by p_value")["p_adjusted"].to_pylist()
    assert found == pytest.approx([*multipletests(p_values, method=method)[1], None])


def test_adjust_reaches_queries_and_reports_and_is_named(database):
    expected = pytest.approx(list(multipletests(P_VALUES, method="fdr_bh")[1]))
    assert adjusted(rows(database, "discordance", adjust="bh")) == expected
    report = database.compare("a", "b", adjust="bh")
    assert adjusted(report["discordance"]) == expected
    assert "p (Benjamini-Hochberg)" in str(report) and "Holm" not in str(report)
    gates = [row(database, "gate", no_slice_regression=True, adjust=adjust) for adjust in ("holm", "bh")]
    assert [gate["status"] for gate in gates] == ["unknown", "fail"] and gates[0]["policy"] != gates[1]["policy"]


def test_one_edited_file_changes_a_default_for_the_whole_project(database, cli, monkeypatch):
    write("evalsql.toml", 'database = "results.duckdb"\n[defaults]\nadjust = "bh"\nmin_cases = 3\n')
    Path("below").mkdir()
    monkeypatch.chdir("below")
    expected = pytest.approx(list(multipletests(P_VALUES, method="fdr_bh")[1]))
    assert adjusted(json.loads(cli("run", "discordance", "a", "b", "--format", "json").stdout)) == expected
    assert adjusted(connect().compare("a", "b")["discordance"]) == expected
    assert adjusted(rows(connect(), "discordance", adjust="holm")) == pytest.approx(
        list(multipletests(P_VALUES, method="holm")[1])
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('datbase = "x"', "Did you mean 'database'"),
        ('[defaults]\najust = "bh"', "Did you mean 'adjust'"),
        ('[defaults]\nadjust = "sidak"', "one of holm, bh"),
        ('replace = ["hlom"]', "Did you mean 'holm'"),
        ('replace = ["holm"]', "evalsql new holm --like holm"),
        ('queries = ["absent"]', "no query folder absent"),
        ("replace = ", "not valid TOML"),
    ],
)
def test_a_faulty_project_file_is_named(database, cli, text, message):
    write("evalsql.toml", text)
    error = cli("run", "discordance", "a", "b", status=2).stderr
    assert "evalsql.toml" in error and message in error


BONFERRONI = """create macro holm(tests, family := null) as table
select *, least(1, p_value * count(*) over (partition by family)) as p_adjusted from query_table(tests);"""


def test_a_function_is_replaced_only_by_the_projects_list(database, cli):
    before = adjusted(rows(database, "discordance"))
    write("queries/functions/mine.sql", BONFERRONI)
    assert adjusted(rows(database, "discordance")) == before
    assert "mine.sql:1: Nothing reads this copy" in cli("check", status=1).stdout
    write("evalsql.toml", 'replace = ["holm"]')
    expected = pytest.approx([min(1, 5 * p) for p in P_VALUES])
    assert adjusted(rows(database, "discordance")) == expected
    assert adjusted(database.compare("a", "b")["discordance"]) == expected
    cli("check")
    Path("evalsql.toml").unlink()
    assert adjusted(rows(database, "discordance")) == before


@pytest.mark.parametrize(
    "name", ["discordance", "delta", "tallies", "_case_pairs", "_comparisons", "_problems", "sign_test"]
)
def test_an_unedited_copy_replaces_its_built_in_without_a_change(database, cli, name):
    before = database.compare("a", "b").sections
    cli("new", name, "--like", name)
    write("evalsql.toml", f'replace = ["{name}"]')
    assert database.compare("a", "b").sections == before
    cli("check")


def test_an_edited_step_is_reported_until_it_replaces_the_built_in(database, cli):
    cli("new", "_case_pairs", "--like", "_case_pairs")
    copy = Path("queries/_case_pairs.sql")
    copy.write_text(copy.read_text() + "where slice <> 's5'\n")
    assert "Nothing reads this copy of the built-in _case_pairs" in cli("check", status=1).stdout
    write("evalsql.toml", 'replace = ["_case_pairs"]')
    assert row(database, "delta")["cases"] == database.compare("a", "b")["delta"][0]["cases"] == 61


def test_an_analysts_function_serves_queries_and_ad_hoc_sql_and_an_edit_shows(database):
    write("queries/doubled.sql", "select twice(count(*)) as n from results")
    for factor in (2, 3):
        write("queries/functions/mine.sql", f"-- Help.\nCREATE MACRO twice(x) AS {factor} * x * sign_test(1, 1);")
        assert database.run("doubled")["n"].to_pylist() == [142 * factor]
        assert database.sql("select twice(1) as n")["n"].to_pylist() == [factor]
    with duckdb.connect("results.duckdb", read_only=True) as client:
        assert client.sql(database.show("doubled")).fetchall() == [(426,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("create macro mine(x) as x; copy results to 'out.csv';", "mine.sql:1: Each statement"),
        ("select 1;\ncreate macro mine(x) as x;", "holds only"),
        ("\ncreate macro mine(x) as x +;", "mine.sql:2: Parser"),
        ("create macro mine(x) as nope(x);", "mine.sql:1: Catalog"),
        ("create macro mine(x) as sqrt(x);\ncreate macro sqrt(x) as 0;", "DuckDB has a function sqrt"),
    ],
)
def test_a_faulty_function_file_is_named(database, text, message):
    write("queries/functions/mine.sql", text)
    with pytest.raises(EvalsqlError, match=message):
        database.sql("select mine(1)")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("query", ["delta", "discordance"])
@pytest.mark.parametrize("written_for", ["results.duckdb", "absent.duckdb"])
def test_shown_sql_is_short_and_gives_the_same_rows(database, query, written_for):
    stored({"x": [0.1 * (n % 7) for n in range(71)]})
    for candidate in ("b", "x"):
        sql = connect(written_for).show(query, baseline="a", candidate=candidate)
        assert len(sql.splitlines()) < 200
        with duckdb.connect("results.duckdb", read_only=True) as client:
            shown = client.sql(sql).to_arrow_table().to_pylist()
        assert shown == [pytest.approx(each) for each in rows(database, query, candidate=candidate)]


def test_shown_sql_stops_once_the_results_are_not_those_it_was_written_for(database):
    sql = database.show("delta", baseline="a", candidate="b")
    stored({"b": {"new case": 1}}, slice="s1")
    with duckdb.connect("results.duckdb", read_only=True) as client, pytest.raises(duckdb.Error, match="have changed"):
        client.sql(sql).fetchall()


def test_shown_sql_does_not_pool_several_metrics(database):
    sql = connect("absent.duckdb").show("histogram", baseline="a", candidate="b")
    stored({"a": [1], "b": [0]}, metric="other")
    with duckdb.connect("results.duckdb", read_only=True) as client, pytest.raises(duckdb.Error, match="--metric"):
        client.sql(sql).fetchall()


def test_a_handle_holds_nothing_between_calls_and_serves_threads(database, process):
    expected = row(database, "delta")
    process("rm", "b", "--yes")
    stored({"b": [1] * 71})
    assert row(database, "delta")["delta"] != expected["delta"]
    with ThreadPoolExecutor(4) as pool:
        deltas = list(pool.map(lambda arm: row(database, "delta", candidate=arm)["worsened"], "ab" * 8))
    assert deltas == [0] * 16
    assert database.sql("from duckdb_tables() where temporary").num_rows == 0


@pytest.mark.parametrize("key", ["$ tier", "/path", "a/b~c", "$.x"])
def test_by_takes_a_column_of_any_name(key):
    database = stored({"a": [0, 0, 1], "b": [1, 0, 1]}, **{key: ["x", "x", "y"]})
    assert [(each["slice"], each["cases"]) for each in rows(database, "discordance", by=key)] == [("x", 2), ("y", 1)]


@pytest.mark.parametrize("source", [None, "long.parquet"])
def test_a_queue_in_batches_is_whole_and_in_order(source):
    duckdb.sql(
        "copy (select arm, lpad(n::varchar, 3, '0') as id, r as repeat, (arm = 'b')::int * n / 300 as score, "
        "repeat(arm || n || ':' || r, 12000) as output from unnest(['a', 'b']) arms (arm), range(1, 300) cases (n), "
        "range(2) repeats (r)) to 'long.parquet'"
    )
    connect().ingest("long.parquet")
    assert len(set(connect().run("_queue", baseline="a", candidate="b")["batch"].to_pylist())) > 3
    queue = rows(connect(source=source), "review_queue")
    assert [each["case_id"] for each in queue] == [f"{n:03}" for n in range(299, 0, -1)]
    for each in queue:
        tries = [f"b{int(each['case_id'])}:{repeat}" * 12000 for repeat in range(2)]
        assert each["candidate_output"] == "\n---\n".join(tries)
