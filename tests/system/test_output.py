import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from builders import stored
from pyarrow import parquet

AWKWARD = [
    "=1+1",
    "@cmd",
    "-2+3",
    "-5",
    "a|b <i>*c*</i> [x](y)",
    "\x1b[31mred\x1b]0;x\x07",
    'line\nbreak, "quoted"',
    "日本語",
    "NaN",
]
TEXTS = "select output from results order by case_id"


@pytest.fixture(autouse=True)
def awkward(empty_folder):
    stored({"a": [1] * len(AWKWARD)}, output=AWKWARD)


def test_json_and_parquet_keep_text_exact(cli):
    assert [each["output"] for each in json.loads(cli("sql", TEXTS, "--format", "json").stdout)] == AWKWARD
    cli("sql", TEXTS, "-o", "out.jsonl")
    assert [json.loads(line)["output"] for line in Path("out.jsonl").read_text().split("\n")[:-1]] == AWKWARD
    cli("sql", TEXTS, "-o", "out.parquet")
    assert parquet.read_table("out.parquet").column("output").to_pylist() == AWKWARD


def test_json_has_unrounded_numbers_and_null_for_the_undefined(cli):
    found = cli("sql", "select 1 / 3 as x, 'nan'::double as y, [1 / 0] as z, sum(2) as n", "--format", "json").stdout
    assert json.loads(found, parse_constant=str) == [{"x": 1 / 3, "y": None, "z": [None], "n": 2}]


@pytest.mark.parametrize(
    ("format_name", "expected"), [("json", "[]\n"), ("jsonl", ""), ("csv", "n\n"), ("table", "n\n-\n")]
)
def test_no_rows(cli, format_name, expected):
    assert cli("sql", "select 1 as n where false", "--format", format_name).stdout == expected


def test_csv_never_holds_a_formula(cli):
    header, *lines = csv.reader(
        io.StringIO(cli("sql", 'select output as "=x", -1.5 n from results order by case_id', "--format", "csv").stdout)
    )
    assert header == ["'=x", "n"]
    assert lines == [[text, "-1.5"] for text in ["'=1+1", "'@cmd", "'-2+3", *AWKWARD[3:]]]


def test_the_terminal_gets_no_control_codes(cli):
    lines = cli("sql", TEXTS).stdout.splitlines()
    assert len(lines) == 2 + len(AWKWARD)
    assert r"\x1b[31mred\x1b]0;x\x07" in lines
    assert "\x1b" not in cli("run", "summary", "--arm", "\x1b[2J", status=2).stderr


def test_markdown_cells_stay_text(cli):
    table = cli("sql", TEXTS, "--format", "markdown").stdout
    assert r"| a\|b \<i\>\*c\*\</i\> \[x\](y) |" in table
    assert "@cmd" not in table
    assert len(table.splitlines()) == 2 + len(AWKWARD)


def test_a_failure_leaves_the_old_file_alone(cli):
    Path("out.csv").write_text("old")
    cli("sql", "select if(i < 300000, i, error('late')) from range(400000) t(i)", "-o", "out.csv", status=2)
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "results.duckdb"]


@pytest.mark.parametrize(
    "arguments",
    [
        "run summary --from runs/a.csv -o runs/../runs/a.csv",
        "run summary --from runs -o runs/a.csv",
        "run summary --from runs/*.csv -o runs/a.csv",
        "run summary --from runs/a.csv -o link.csv",
        "run pairs runs/a.csv a -o runs/a.csv",
        "run cost_weighted a a --costs runs/a.csv -o runs/a.csv",
        "run summary --format csv -o results.duckdb",
        "run summary --db other.duckdb --format csv -o results.duckdb",
    ],
)
def test_output_never_replaces_an_input(cli, arguments):
    Path("runs").mkdir()
    Path("runs/a.csv").write_text("case_id,score\nq,1\n")
    Path("link.csv").symlink_to("runs/a.csv")
    before = Path("results.duckdb").read_bytes()
    assert "would overwrite" in cli(*arguments.split(), status=2).stderr
    assert Path("runs/a.csv").read_text() == "case_id,score\nq,1\n"
    assert Path("results.duckdb").read_bytes() == before


@pytest.mark.parametrize("arguments", ["-o out.xyz", "-o out.csv --format json", "-o nowhere/out.csv"])
def test_an_output_that_cannot_be_written_is_an_error(cli, arguments):
    assert "out." in cli("run", "summary", *arguments.split(), status=2).stderr


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "evalsql", "sql", "from range(5000000)", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_output_is_utf8_in_any_locale(process):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert "日本語" in process("sql", TEXTS, env=environment, encoding="utf-8").stdout


def test_a_csv_header_is_quoted_and_made_harmless_even_without_rows(cli):
    names = 'select 1 "a,b", 2 "say ""x""", 3 "-1.5", 4 " @a;b", 5 "-x", 6 "é" where false'
    assert cli("sql", names, "--format", "csv").stdout == '''"a,b","say ""x""",-1.5,"' @a;b",'-x,é\n'''
