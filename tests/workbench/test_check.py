import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from evalsql.workbench import check

# Six lines, so a body starts on line 7.
HEADER = """/*
[params]
side = { type = "choice", choices = ["left", "right"], default = "left" }
word = { required = false }
*/
-- {{ word }} {{ side }}
"""


def write(name, text):
    path = Path("queries", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def faults(**options):
    return [str(fault) for fault in check(**options).faults]


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("select 1\nfrom from", 8, "syntax error"),
        ("select 1\nfrom reslts", 8, "reslts does not exist"),
        ("select 'é', arm,\n  scroe\nfrom results", 8, '"scroe" not found'),
        ("select 1 from results\njoin arms\nusing (nope)", 9, '"nope" does not exist'),
        ("select\n  avg(output) from results", 8, "No function matches"),
        ("{% for n in range(3) %}\n\n{% endfor %}\n{#\n#}select\nnope from results", 12, '"nope" not found'),
        ("{% set z = 3 %}\nselect wilson(1, 2, {{ z }}, 1),\nnope", 9, "nope"),
        ("select 1\n{% if side == 'right' and word %}\n, nope\n{% endif %}", 9, "nope"),
        ("select 1\n{% if not word %}\n,, 2\n{% endif %}", 9, "syntax error"),
        (
            "select 1\n{% if false %}{{ wrod }}{% endif %}",
            8,
            "'wrod' is not declared under [params]. Did you mean 'word'",
        ),
        ("select 1\nwhere 'a' like '%{{ word }}%'", 8, "in quotes"),
        ("select 1,\n$other", 8, "not as $name"),
        ("select 1\n{% if word == 'x' %}{% endif %}", 8, "cannot see its value"),
        ("select 1\n{% if %}", 8, "Jinja"),
        ("\n{% from 'nope.jinja' import x %}", 8, "no macro file 'nope.jinja'"),
        ("select *\nfrom {{ ref('piars') }}", 8, "Did you mean 'pairs'"),
        ("select\nmovment from {{ ref('pairs') }}", 8, "movment"),
        ("select *\nfrom {{ ref('mine') }}", 8, "cycle: mine -> mine"),
        ("\ndelete from arms", 8, "cannot write"),
        ("select 1;\nselect 2", 8, "2 statements"),
        ("with a as (\ninsert into slice_costs values ('a', 1) returning *) select 1", 8, "cannot write"),
        ("select *\nfrom read_text('queries/mine.sql')", None, "reads only the database"),
    ],
)
def test_a_fault_is_given_with_its_file_and_line(body, line, message):
    write("mine.sql", HEADER + body)
    (fault,) = check().faults
    assert fault.path == Path("queries/mine.sql")
    assert message in fault.problem
    assert fault.line == line or line is None


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ('[params]\ntop = { type = "int" }', "mine.sql:4: The parameter 'top' is declared and never used"),
        ('[params]\ntop = { type = "integer" }', "mine.sql:4: There is no parameter type"),
        ("check = true", "mine.sql:3: A check needs a column called status"),
        ('guards = ["nope"]', "mine.sql:3: There is no query 'nope'"),
        ("chek = true", "mine.sql:3: There is no key 'chek'"),
        ("check = yes", "mine.sql:3: This is not valid TOML"),
    ],
)
def test_a_fault_in_the_header(cli, header, message):
    write("mine.sql", f'/*\nhelp = "Mine."\n{header}\n*/\nselect 1')
    assert message in cli("check", status=1).stdout
    assert not Path("results.duckdb").exists()


VALID = [
    "from results select arm, total: sum(score) group by all order by all;",
    "select columns('tokens_.*'), * exclude (meta) replace (score * 2 as score) from results",
    "select score as a, a * 2, meta.topic, meta ->> 'x', 5!, list_transform([1], lambda x: x + 1) from results",
    "select v1 from (pivot results on arm using sum(score) group by slice)",
    "summarize results",
    "with recursive n (i) as (select 1 union all select i + 1 from n) from n",
    "select error('only at run time') from range(1000000000000)",
    "select strptime({{ word }}, '%Y'), {{ word }}::date, json_extract(meta, {{ word }}) from results",
    "select columns({{ word or \"'arm'\" }}) from results",
    "select {% raw %}'{{1,2}}'{% endraw %}, {'a': 1}, '$5; --', $$it's$$",
    "{% if word %}{% set key = 'arm' %}{% else %}{% set key = 'slice' %}{% endif %}select {{ key }} from results",
    "select weighted_net from {{ ref('cost_weighted') }}",
]


def test_valid_sql_raises_no_alarm(caplog):
    for number, body in enumerate(VALID):
        write(f"valid{number}.sql", HEADER + body)
    write(
        "given.sql",
        '/*\n[params]\nids = { type = "table" }\n*/\nselect note from results join {{ ids }} using (case_id)',
    )
    write("bare.sql", "select * from results where arm = {{ arm }}")
    write("retuned.sql", "/*\n[params]\nconfidence = { type = 'float', default = 0.9 }\n*/\nfrom {{ ref('delta') }}")
    assert faults() == []
    assert "given.sql: only a data test can check all of this" in caplog.text


def test_branches_are_still_tried_when_there_are_too_many_to_combine():
    flags = [f"flag{number}" for number in range(12)]
    header = "".join(f'{flag} = {{ type = "bool" }}\n' for flag in flags)
    body = "".join(f"{{% if {flag} %}}, {'nope' if flag == 'flag7' else 1}{{% endif %}}" for flag in flags)
    write("mine.sql", f"/*\n[params]\n{header}*/\nselect 1 {body}")
    assert ['"nope"' in fault for fault in faults()] == [True]


def test_a_fault_is_blamed_once_on_the_file_that_has_it():
    write("inner.sql", "select\nnope from results")
    write("outer.sql", "select * from {{ ref('inner') }}")
    assert [fault.split(" ")[0] for fault in faults()] == ["queries/inner.sql:2:"]


def test_stray_tests_twin_names_and_broken_reports_are_faults(cli):
    write("gone.test.toml", "")
    write("twin.sql", "select 1")
    write("other/twin.sql", "select 1")
    write("reports/mine.toml", 'queries = ["nope"]')
    page = cli("check", status=1).stdout
    assert all(part in page for part in ("no gone.sql", "Two files are called 'twin'", "no query 'nope'", "3 faults"))
    assert "Did you mean 'twin'" in cli("check", "twni", status=2).stderr


def test_a_broken_layout_or_chart_is_a_fault():
    write("mine.sql", "select 1")
    write("mine.text.jinja", "\n{% if %}")
    write("mine.vl.json", "{")
    assert [fault.split(":")[0] for fault in faults()] == ["queries/mine.text.jinja", "queries/mine.vl.json"]


def test_spark_problems_are_reported_when_asked_for(monkeypatch):
    write("mine.sql", "select 1")
    monkeypatch.setitem(sys.modules, "evalsql.spark", SimpleNamespace(untranslatable=lambda relation: [relation.sql]))
    assert (faults(), faults(spark=True)) == ([], ["queries/mine.sql: On Spark: select 1"])


def test_the_starter_passes_its_tests_and_runs(cli, fixtures):
    cli("new", "mine")
    assert "ran 3 tests: no faults" in cli("check").stdout
    assert "400" in cli("run", "mine", "full", "quantized", "--from", fixtures / "answers.csv").stdout


def test_a_copy_brings_its_tests_and_layout(cli):
    cli("new", "our_gate", "--like", "gate", "--queries", "team/sql")
    assert {"our_gate.sql", "our_gate.test.toml", "our_gate.text.jinja"} <= {
        path.name for path in Path("team/sql").iterdir()
    }
    assert "no faults" in cli("check", "--queries", "team/sql").stdout


def test_new_overwrites_nothing_and_stays_in_its_folder(cli):
    write("mine.test.toml", "precious")
    assert "already exists" in cli("new", "mine", status=2).stderr
    assert "cannot be called" in cli("new", "../mine", status=2).stderr
    assert "Did you mean 'delta'" in cli("new", "other", "--like", "detla", status=2).stderr
    assert [path.read_text() for path in Path().rglob("*.*")] == ["precious"]
