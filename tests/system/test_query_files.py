import json
from pathlib import Path

import duckdb
import pandas
import pytest
from builders import binary, row, rows, stored

from evalsql import EvalsqlError, connect
from evalsql.resources import QUERIES


@pytest.fixture
def database():
    return stored(binary(2, 1, 3, 1))


def write(name, body, header=None):
    path = Path(name if "/" in name else f"queries/{name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(body if header is None else f"/*\n{header}\n*/\n{body}")
    return path


def values(database, query, **parameters):
    return [tuple(each.values()) for each in database.run(query, **parameters).to_pylist()]


TYPED = """help = "Every type."
[params]
word = { type = "text", default = "x" }
top = { type = "int", default = 20, min = 1, help = "How many." }
share = { type = "float", required = false, max = 1 }
loud = { type = "bool" }
side = { type = "choice", choices = ["left", "right"], default = "left" }
tags = { type = "list", default = [] }
"""


def test_a_header_becomes_typed_options(database, cli):
    write(
        "typed.sql", "select {{ word }} w, {{ top }} t, {{ share }} s, {{ loud }} l, {{ side }} d, {{ tags }} g", TYPED
    )
    flags = ["--word", "007", "--top", "3", "--share", "0", "--loud", "--side", "right", "--tags", "a,b", "--tags", "c"]
    given = json.loads(cli("run", "typed", *flags, "--format", "json").stdout)
    assert given == [{"w": "007", "t": 3, "s": 0, "l": True, "d": "right", "g": ["a", "b", "c"]}]
    assert values(database, "typed") == [("x", 20, None, False, "left", [])]
    assert "How many.  [default: 20; at least 1]" in cli("run", "typed", "--help").stdout


@pytest.mark.parametrize(
    "given",
    [{"top": 0}, {"top": 1.5}, {"top": True}, {"share": "nan"}, {"share": 2}, {"side": "up"}, {"loud": 2}, {"tpo": 1}],
)
def test_a_bad_value_is_refused_by_name(database, given):
    write("typed.sql", "select 1", TYPED)
    with pytest.raises(EvalsqlError, match=next(iter(given))):
        database.run("typed", **given)


def test_a_value_is_never_sql_or_jinja(database):
    text = "'); drop table arms; -- {{ 7 * 7 }} $word"
    write("echo.sql", "select {{ word }} as word; -- {{ other }}")
    assert values(database, "echo", word=text, other="unused") == [(text,)]
    assert duckdb.sql(database.show("echo", word=text, other="x")).fetchall() == [(text,)]


def test_jinja_branches_on_choices_booleans_and_what_was_given(database):
    write(
        "branch.sql",
        "select {{ 1 if side == 'right' else 0 }}, {{ 1 if loud else 0 }}, {{ 0 if share is none else 1 }}",
        TYPED,
    )
    assert values(database, "branch") == [(0, 0, 0)]
    assert values(database, "branch", side="right", loud=True, share=0) == [(1, 1, 1)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("select '{{ word }}'", "in quotes"),
        ("select 'é' where 'ü' like '%{{ word }}%' or {{ word }} = ''", "in quotes"),
        ("select {% if word == 'x' %}1{% endif %}", "cannot see its value"),
        ("select {{ word._value }}", "unsafe"),
        ("select {{ ref.__globals__.x }}", "unsafe"),
        ("select {{ wrod }}", "'wrod' is undefined"),
        ("select '{{1,2}}'", "raw"),
        ("select {% if %}", r"faulty.sql:12: Jinja"),
        ("select 1\nfrom from", r"faulty.sql:13: Parser"),
        ("select nope from results", "faulty.sql:12: Binder"),
        ("select * from {{ ref('piars') }}", "Did you mean 'pairs'"),
        ("select * from {{ ref(word) }}", "name in quotes"),
        ("select * from {{ ref('faulty') }}", "cycle: faulty -> faulty"),
        ("", "0 statements"),
    ],
)
def test_a_broken_file_says_why_and_breaks_only_itself(database, body, message):
    write("faulty.sql", body, TYPED)
    with pytest.raises(EvalsqlError, match=message):
        database.run("faulty")
    assert row(database, "delta")["cases"] == 7


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ('hlep = "x"', "Did you mean 'help'"),
        ("help = unquoted", "not valid TOML"),
        ('[params]\nformat = { type = "text" }', "reserved"),
        ('[params]\nn = { type = "integer" }', "parameter type"),
        ('[params]\nn = { type = "int", default = "x" }', "whole number"),
        ('[params]\nn = { type = "choice" }', "choices"),
        ("[params]\nn = 3", "as a table"),
    ],
)
def test_a_broken_header_says_why_and_is_listed(database, cli, header, message):
    write("faulty.sql", "select 1", header)
    assert message in cli("run", "faulty", status=2).stderr
    assert "Broken" in cli("list").stdout


def test_a_file_without_a_header_takes_required_text(database, cli):
    path = write("./mine.sql", "/* Just a comment. */\nselect count(*) n from results where arm = {{ arm }}")
    assert cli("run", path, "--arm", "a", "--format", "csv").stdout == "n\n7\n"
    assert "Give --arm" in cli("run", path, status=2).stderr
    assert "no arm 'z'" in cli("run", path, "--arm", "z", status=2).stderr


def test_ref_inherits_parameters_and_refusals(database):
    write(
        "worse.sql",
        "with pairs as (select * from {{ ref('pairs') }}) select case_id from pairs where movement = 'worsened'",
    )
    assert rows(database, "worse") == [{"case_id": "c000002"}]
    stored({"short": [1]})
    with pytest.raises(EvalsqlError, match="6 cases missing from 'short'"):
        rows(database, "worse", candidate="short")


def test_ref_can_set_a_parameter(database):
    write(
        "both.sql",
        "select x.delta, y.delta from {{ ref('delta') }} x,"
        "{{ ref('delta', baseline=candidate, candidate=baseline) }} y",
    )
    assert values(database, "both", baseline="a", candidate="b") == [(2 / 7, -2 / 7)]


def test_a_table_parameter_takes_a_file_or_a_frame(database):
    write(
        "picked.sql",
        "select count(*) from results semi join {{ ids }} using (case_id)",
        '[params]\nids = { type = "table" }',
    )
    assert values(database, "picked", ids=write("./ids.csv", "Case ID\nc000001\n")) == [(2,)]
    assert values(database, "picked", ids=pandas.DataFrame({"case_id": ["c000001", "c000002"]})) == [(4,)]


def test_a_query_shadows_a_built_in_with_a_note_and_built_ins_are_unmoved(database, caplog):
    write("delta.sql", "select cases * 100 as mine from {{ ref('delta') }}")
    assert row(database, "delta") == {"mine": 700}
    assert "in place of the built-in" in caplog.text
    assert row(database, "power", effect=0.1)["cases"] == 7
    assert database.compare("a", "b")["delta"][0]["cases"] == 7


def test_folders_come_from_three_places_and_count_once(database, cli, monkeypatch):
    write("one.sql", "select 1")
    write("team/two.sql", "select 2")
    write("extra/nested/three.sql", "select 3 as n")
    monkeypatch.setenv("EVALSQL_PATH", "team")
    listed = connect(queries=["extra", "./queries", "team", QUERIES]).queries().to_pylist()
    origins = {each["name"]: each["origin"] for each in listed}
    assert [origins[name] for name in ("one", "two", "delta")] == ["queries/one.sql", "team/two.sql", "built-in"]
    assert cli("run", "--format=csv", "--queries", "extra", "three").stdout == "n\n3\n"
    write("team/one.sql", "select 1")
    with pytest.raises(EvalsqlError, match=r"queries/one.sql and team/one.sql"):
        database.run("one")


@pytest.mark.parametrize(
    ("statuses", "status"),
    [("'pass'", 0), ("'pass', 'unknown'", 3), ("'unknown', 'fail'", 1), ("'ok'", 2), ("null", 2)],
)
def test_an_analysts_check_sets_the_exit_status(database, cli, statuses, status):
    write("mine.sql", f"select unnest([{statuses}]) as status", "check = true")
    cli("run", "mine", status=status)


@pytest.mark.parametrize(
    "sql",
    [
        "delete from arms",
        "select 1; select 2",
        "copy results to 'out.csv'",
        "with written as (copy (select 1) to 'results.csv' (use_tmp_file false)) select 1",
        "select 1), x as (select 2",
        "attach 'other.duckdb'",
        "select * from read_text('secret.txt')",
        "select * from glob('*')",
        "select * from 'secret.csv'",
        "set enable_external_access = true",
        "install 'secret.txt'",
        "from query('with w as (copy (select 1) to ''results.csv'' (use_tmp_file false)) select 1')",
        "from enable_logging(storage = 'file', storage_path = 'results.csv')",
        "from enable_profiling(save_location = 'results.csv')",
        "with w as (insert into slice_costs values ('a', 1) returning *) from w",
    ],
)
@pytest.mark.parametrize("source", [None, "results.csv"])
def test_a_query_reads_its_data_and_nothing_else(database, sql, source):
    for name in ("results.csv", "secret.csv", "secret.txt"):
        Path(name).write_text("case_id,score\nq,1\n")
    write("nosy.sql", sql)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for attempt in (lambda: connect(source=source).run("nosy"), lambda: connect(source=source).sql(sql)):
        with pytest.raises(EvalsqlError):
            attempt()
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_ad_hoc_sql_can_describe_and_pivot(database):
    assert "case_id" in database.sql("describe results;").column("column_name").to_pylist()
    assert database.sql("pivot (select arm, score from results) on arm using sum(score)").to_pylist() == [
        {"a": 3, "b": 5}
    ]


@pytest.mark.parametrize(
    "query", ["delta", "discordance", "pairs", "reading", "histogram", "overview", "review_queue", "transitions"]
)
def test_shown_sql_gives_the_same_rows_in_a_plain_client(database, query):
    expected = rows(database, query)
    with duckdb.connect("results.duckdb", read_only=True) as client:
        assert client.sql(database.show(query, baseline="a", candidate="b")).to_arrow_table().to_pylist() == expected


def test_shown_sql_refuses_too(database):
    sql = stored({"short": [1]}).show("delta", baseline="a", candidate="short")
    with (
        duckdb.connect("results.duckdb", read_only=True) as client,
        pytest.raises(duckdb.Error, match="6 cases missing"),
    ):
        client.sql(sql).fetchall()


def test_show_needs_no_data_and_no_values(cli):
    assert "$baseline" in cli("show", "delta").stdout
    assert not Path("results.duckdb").exists()


@pytest.mark.parametrize(
    "body",
    [
        "{% for a in range(100001) %}{% endfor %}",
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{% set s = 'x' * 9999 %}{% for a in s %}{% for b in s %}{% endfor %}{% endfor %}",
        "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n else '' }}{% endmacro %}{{ m(50) }}",
        "{% macro m(s) %}{{ m(s ~ s) }}{% endmacro %}{{ m('x') }}",
        "{% macro m(s) %}{{ m(s + s) }}{% endmacro %}{{ m([1]) }}",
        "{% macro m(s) %}{% set t %}{{ s }}{{ s }}{% endset %}{{ m(t) }}{% endmacro %}{{ m('x') }}",
        "{% for a in range(9999) %}{{ 'x' * 9999 }}{% endfor %}",
        "{{ 'x' * 10 ** 10 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    ],
)
def test_runaway_jinja_is_stopped(body):
    write("runaway.sql", f"select 1\n{body}")
    with pytest.raises(EvalsqlError, match=r"runaway\.sql(:2)?: Jinja cannot render"):
        connect().show("runaway")


@pytest.mark.parametrize("name", ["../../secret.txt", "../mine.sql"])
def test_jinja_reads_only_macro_files(name):
    write("./secret.txt", "1")
    write("queries/macros/mine.jinja", "")
    write("mine.sql", f"select {{% include '{name}' %}}")
    with pytest.raises(EvalsqlError, match="no macro file"):
        connect().show("mine")


def test_show_and_help_send_no_control_codes_to_a_terminal(process):
    text = "a\x1b[2J\n\u202e*/ b"
    header = 'help = "\\u001b[2J"\n[params]\nword = { help = "\\u001b[2J", default = "\\u001b[2J" }'
    write("echo.sql", "select\t{{ word }} /* {{ word }} */ -- {{ word }}", header)
    shown = process("show", "echo", "--word", text).stdout
    assert duckdb.sql(shown).fetchall() == [(text,)]
    assert not {"\x1b", "\u202e"} & set(shown + process("run", "echo", "--help").stdout)
    write("echo.sql", "select 1,\n'\x1b[2J'")
    assert "echo.sql:2: There is an invisible control character" in process("show", "echo", status=2).stderr
