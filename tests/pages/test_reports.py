"""What a report runs, what its page reveals, and analysts' own reports."""

import html
import re
import shlex
import shutil
from pathlib import Path

import pandas
import pytest
from builders import binary, stored

import evalsql
from evalsql.output.markup import differences
from evalsql.session import Session


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def export_command(page):
    return html.unescape(re.search(r"<code>(evalsql run review_queue .*?)</code>", page)[1])


@pytest.mark.parametrize(("format_name", "runs"), [("table", False), ("json", False), ("html", True)])
def test_only_the_page_runs_its_own_queries(cli, monkeypatch, format_name, runs):
    stored(binary(5, 2, 3, 1))
    ran, rows = [], Session.rows
    monkeypatch.setattr(
        Session, "rows", lambda self, step, *more: ran.append(step.query.name) or rows(self, step, *more)
    )
    cli("compare", "a", "b", "--format", format_name)
    assert ("delta" in ran, "histogram" in ran, "_review_excerpts" in ran) == (True, runs, runs)


def test_a_report_renders_the_state_it_was_made_from():
    database = stored(binary(5, 2, 3, 1), output="then")
    report, expected = database.compare("a", "b"), database.compare("a", "b").render("html")
    database.remove("b")
    stored({"b": [0] * 11}, output="now")
    assert report.render("html") == expected != database.compare("a", "b").render("html")


def test_cases_that_are_read_late_are_never_those_of_other_results():
    stored(binary(5, 2, 3, 1), metric="em")
    database = stored(binary(5, 2, 3, 1), metric="f1")
    late, stale, early = (
        database.compare("a", "b"),
        database.compare("a", "b"),
        database.compare("a", "b", format="html"),
    )
    assert late.render("html") == early.render("html")
    database.remove("b")
    assert "holds all 10 cases" in late.render("html")
    assert "The results have changed" in stale.render("html")


def test_a_report_can_ask_for_cases(cli):
    stored(binary(5, 2, 3, 1))
    write("queries/reports/brief.toml", 'queries = ["delta"]')
    write("queries/reports/brief.cases.jinja", "{% set wanted = [{}] %}")
    assert "holds all 5 cases" in cli("report", "brief", "a", "b", "--format", "html").stdout
    write("queries/reports/brief.cases.jinja", "")
    assert "Set `wanted`" in cli("report", "brief", "a", "b", "--format", "html", status=2).stderr


def test_a_report_made_for_another_format_has_no_page():
    report = stored(binary(1, 1, 1, 1)).report("compare", format="json", baseline="a", candidate="b")
    assert report._repr_html_() is None
    with pytest.raises(evalsql.EvalsqlError, match="another format"):
        report.render("html")


@pytest.mark.parametrize("arguments", ["--format csv", "-o x.csv", "-o x.parquet", "-o x.svg"])
def test_formats_for_one_table_point_to_run(cli, arguments):
    assert "`evalsql run" in cli("compare", "a", "b", *arguments.split(), status=2).stderr
    assert list(Path().iterdir()) == []


def test_the_page_names_no_folder_outside_its_own(cli, fixtures, tmp_path_factory):
    private = tmp_path_factory.mktemp("private-folder")
    write(private / "old.csv", "id,slice,score\nq1,other,1\nq2,other,0\n")
    write("runs/new.csv", "id,slice,score\nq1,other,0\nq2,other,0\n")
    costs = shutil.copy(fixtures / "ticket_costs.csv", private)
    sides = private / "old.csv", Path("runs/new.csv").resolve()
    page = cli("compare", *sides, "--costs", costs, "--db", private / "x.duckdb", "--format", "html").stdout
    for folder in ("private-folder", Path.cwd().name, str(Path(evalsql.__file__).parent)):
        assert folder not in page
    assert "--baseline PATH/TO/old.csv --candidate runs/new.csv" in export_command(page)


def test_the_command_repeats_how_files_were_read(cli):
    write("my runs.csv", "arm,n,got,want\nit's,1,x,x\nit's,2,x,x\n-b,1,y,x\n-b,2,x,x\n")
    reading = [
        "--map",
        "case_id=n",
        "--map",
        "output=got",
        "--map",
        "expected=want",
        "--exact-match",
        "--contract",
        "unit=fraction",
    ]
    arms = ["--baseline", "it's", "--candidate", "-b"]
    page = cli("compare", *arms, "--from", "my runs.csv", *reading, "--format", "html").stdout
    cli(*shlex.split(export_command(page))[1:])
    assert Path("review_queue.csv").read_text().splitlines()[1:] == ["regression,1,,,x,x,y,1.0,0.0,,,,,,,,"]


def test_an_arm_that_is_named_like_a_path_keeps_its_name(cli):
    stored({"/models/old": [1, 1], "/models/new": [0, 1]})
    page = cli("compare", "/models/old", "/models/new", "--format", "html").stdout
    assert "--baseline /models/old --candidate /models/new" in export_command(page)


def test_frames_make_a_page_too():
    old, new = (pandas.DataFrame({"case_id": ["q1", "q2"], "score": scores}) for scores in ([1, 1], [0, 1]))
    assert "--baseline PATH/TO/baseline.parquet" in export_command(evalsql.connect().compare(old, new).render("html"))


def test_a_report_needs_only_a_list_of_queries(visit, cli):
    stored(binary(5, 2, 3, 1), slice=["<i>x</i>"] * 6 + ["y"] * 5)
    write("queries/reports/weekly.toml", 'help = "Our week."\nqueries = ["delta"]\npage = ["discordance"]')
    write("queries/reports/weekly.test.toml", "")
    cli("report", "weekly", "a", "b", "-o", "page.html")
    page = visit("page.html")
    assert page.locator("h1, .subtitle, h2").all_inner_texts() == ["weekly", "Our week.", "delta", "discordance"]
    assert page.locator("td:first-child").all_inner_texts() == ["y", "<i>x</i>"]
    assert (page.locator("svg").count(), page.locator("details.sql").count()) == (1, 2)
    assert "weekly.test" not in cli("report", "--help").stdout


def test_a_query_may_share_a_name_with_what_pages_use(cli):
    stored(binary(1, 1, 1, 1))
    for name in ("number", "status"):
        write(f"queries/{name}.sql", "select 0.25::double as share")
    write("queries/reports/brief.toml", 'queries = ["number", "status"]')
    page = cli("report", "brief", "--format", "html").stdout
    assert re.findall("<h2>(.*)</h2>", page) == ["number", "status"]
    assert page.count("<dd>0.25</dd>") == 2


def test_a_report_can_have_a_template(visit, cli):
    stored(binary(5, 2, 3, 1))
    write("team/reports/brief.toml", 'queries = ["delta", "histogram"]')
    write(
        "team/reports/brief.html.jinja",
        """{% extends 'page.html.jinja' %}{% import 'parts.html.jinja' as parts with context %}
        {% block title %}About {{ params.candidate }}{% endblock %}
        {% block body %}{% call parts.section('Spread', 'histogram') %}
        <p id="net">{{ change(delta[0].delta, delta[0].scale) }}</p>{{ parts.figure(chart('histogram'), 'Deltas') }}
        {% endcall %}{% endblock %}""",
    )
    cli("report", "brief", "a", "b", "--queries", "team", "-o", "page.html")
    page = visit("page.html")
    assert (page.title(), page.inner_text("#net"), page.locator("svg").count()) == ("About b", "+9.09", 1)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ detla }}", "'detla' is undefined"),
        ("\n{% if %}", "brief.html.jinja:2"),
        ("{{ chart('intervls') }}", "Did you mean 'intervals'"),
        ("{{ sql('pairs') }}", "no query on this page called 'pairs'"),
        ("{{ chart('intervals', delta, scale=2) }}", "no chart parameter 'scale'"),
        ("{{ range(100001) }}", "Range too big"),
        ("{{ chart.__self__ }}", "unsafe"),
        ("{% include 'absent.html' %}", "absent.html"),
    ],
)
def test_a_broken_template_is_named(cli, template, message):
    stored(binary(1, 1, 1, 1))
    write("queries/reports/brief.toml", 'queries = ["delta"]')
    write("queries/reports/brief.html.jinja", template)
    error = cli("report", "brief", "a", "b", "-o", "page.html", status=2).stderr
    assert message in error
    assert not Path("page.html").exists()


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("a red fox", "a big grey fox", ("a <del>red</del> fox", "a <ins>big grey</ins> fox")),
        ("x<1", "x>1", ("x<del>&lt;</del>1", "x<ins>&gt;</ins>1")),
        ("42", "42\n", ("42", '42<ins data-signs="↵">\n</ins>')),
        ("a b", "a\u200bb", ('a<del data-signs="␣"> </del>b', 'a<ins data-signs="\\u200b">\u200b</ins>b')),
        ("今日は晴れ", "今日は雨", ("今日は<del>晴れ</del>", "今日は<ins>雨</ins>")),
        ("same", "same", ("same", "same")),
    ],
)
def test_differences(before, after, marked):
    assert differences(before, after) == marked


def test_where_two_texts_were_cut_is_no_difference():
    before, after = "yes" + " one two three four five six", "not at all" + " one two three four five six"
    for length in range(20, len(before)):
        marked = differences(before[:length], after[:length], cut=True)
        assert [re.findall("<(?:del|ins)>(.*?) ?<", text) for text in marked] == [["yes"], ["not at all"]]
    assert differences("so a b c d e f", "so u v w x y z", cut=True)[0].startswith("so <del>a b c d")
