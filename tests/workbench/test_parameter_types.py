from datetime import UTC, date, datetime
from pathlib import Path

import duckdb
import pytest

import evalsql
from evalsql import EvalsqlError
from evalsql.workbench import check

ROWS = "arm,id,slice,score,cost\na,1,x,1,2\na,2,y,0,4\nb's,1,x,0,6\nb's,2,y,0,8\nc,1,x,1,1\nc,2,y,1,1\n"


@pytest.fixture
def database():
    Path("rows.csv").write_text(ROWS)
    evalsql.connect().ingest("rows.csv")
    return evalsql.connect()


def write(params, sql, name="mine"):
    Path("queries").mkdir(exist_ok=True)
    Path(f"queries/{name}.sql").write_text(f"/*\n[params]\n{params}\n*/\n{sql}\n")


def both_ways(database, **given):
    """The rows of `run`, which the SQL of `show` must give too."""
    rows = database.run("mine", **given).to_pylist()
    sql = database.show("mine", **given)
    with duckdb.connect(str(database.path), read_only=True) as connection:
        assert connection.sql(sql).to_arrow_table().to_pylist() == rows
    assert check(["mine"]).faults == []
    return rows


@pytest.mark.parametrize("at", ["2026-03-09T14:30+02:00", "2026-03-09 12:30", datetime(2026, 3, 9, 12, 30, tzinfo=UTC)])
def test_dates_and_times_reach_sql_with_their_types(database, at):
    params = 'day = {type = "date", default = 2026-02-28}\nat = {type = "timestamp"}'
    params += '\nend = {type = "date", required = false}'
    write(params, "select {{ day }} + 1 as next, {{ at }} + interval 1 hour as later, year({{ end }}) as year")
    expected = {"next": date(2026, 3, 1), "later": datetime(2026, 3, 9, 13, 30), "year": None}
    assert both_ways(database, at=at) == [expected]


@pytest.mark.parametrize("day", ["01/02/2026", "2026-02-30", "2026-03-09T14:30", "yesterday"])
def test_a_doubtful_date_is_refused(database, cli, day):
    write('day = {type = "date"}', "select {{ day }} as day")
    assert "takes a date, as 2026-03-09" in cli("run", "mine", "--day", day, status=2).stderr


def test_a_column_is_chosen_and_stays_one_name(database):
    params = 'key = {type = "column"}\nof = {type = "column", choices = ["cost", "score"]}'
    write(params, "select {{ key }}, {{ of | name }} as of, sum({{ of }}) as total from results group by 1 order by 1")
    assert both_ways(database, key="slice", of="cost") == [
        {"slice": "x", "of": "cost", "total": 9},
        {"slice": "y", "of": "cost", "total": 13},
    ]
    for given, message in [
        ({"key": 'arm", "slice', "of": "cost"}, r"mine.sql:6: .*not found"),
        ({"key": "a */ 1", "of": "cost"}, "a column's name"),
        ({"key": "arm", "of": "input"}, "one of cost, score"),
    ]:
        with pytest.raises(EvalsqlError, match=message):
            database.run("mine", **given)


@pytest.mark.parametrize(
    ("sql", "is_fault"),
    [
        ("select {{ c }} from results", True),
        ("select arm, avg({{ c }}) from results group by arm", True),
        ("select {{ c }} as key, count(*) from results group by all", True),
        ("select arm from results order by {{ c }} desc", True),
        ("select arm from results where {{ c }} is null", True),
        ("select arm from results where {{ c }} = 'x'", True),
        ("select rank() over (partition by {{ c }} order by arm) from results", True),
        ("select {{ c }} as label, score from results where metric = {{ c }}", False),
        ("select {{ c }} as label, case {{ c }} when 'cost' then cost else score end from results", False),
        ("select {{ c }} as label, {% if c == 'cost' %}cost{% else %}score{% endif %} from results", False),
        ("select meta ->> {{ c }} from results", False),
    ],
)
def test_check_finds_a_choice_that_stands_for_a_column(sql, is_fault):
    write('c = {type = "choice", choices = ["cost", "score"]}', sql)
    assert [(fault.line, 'type = "column"' in fault.problem) for fault in check(["mine"]).faults] == [
        (5, True)
    ] * is_fault


def test_run_refuses_it_too(database):
    write('c = {type = "choice", choices = ["cost", "score"]}', "select {{ c }} from results")
    with pytest.raises(EvalsqlError, match='type = "column"'):
        database.run("mine", c="cost")
    choice = 'c = {type = "choice", choices = ["cost", "score"]}'
    write(choice, "select score from results where metric = {{ c }} limit 1", "inner")
    write(choice, "select {{ c }} as label from {{ ref('inner') }}")
    assert database.run("mine", c="score").to_pylist() == [{"label": "score"}]


@pytest.mark.parametrize(
    "pivot",
    [
        "pivot rows on arm in {{ arms }} using sum(cost)",
        "pivot rows on arm in ({{ arms }}) using sum(cost)",
        "from rows pivot (sum(cost) for arm in {{ arms }})",
        "pivot (from rows where arm in {{ arms }}) on arm using sum(cost)",
    ],
)
def test_arms_become_columns(database, pivot):
    write("slice = {}", "select arm, cost from results where slice = {{ slice }}", "rows")
    write('arms = {type = "list", names = "arm"}', pivot.replace("rows", "{{ ref('rows') }}"))
    assert both_ways(database, arms=["a", "b's"], slice="y") == [{"a": 4, "b's": 8}]


@pytest.mark.parametrize(
    ("header", "slip"), [("", "scoer"), ("", "score + arm"), ("materialize = true", "(from no_table)")]
)
def test_run_gives_the_line_that_does_not_bind(database, header, slip):
    write("arm = {}", "select 1 as one\nfrom {{ ref('_inner') }}\nwhere arm = {{ arm }}")
    Path("queries/_inner.sql").write_text(f"/*\n{header}\n*/\nselect\n    arm,\n    {slip} as value\nfrom results")
    with pytest.raises(EvalsqlError, match=r"_inner\.sql:6: "):
        database.run("mine", arm="a")
