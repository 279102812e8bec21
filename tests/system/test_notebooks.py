import json
import subprocess
import sys

import pytest

from evalsql.notebook.keywords import with_keywords

CELLS = [
    "import evalsql, pyarrow, pandas; db = evalsql.connect()",
    "db.ingest(pandas.DataFrame({'arm': ['a', 'a', 'b'], 'case_id': ['<b>1', '--missing drop', '<b>1'], 'score': 1}))",
    "rows = db.sql('select case_id from results, range(20) order by 1'); assert type(rows) is pyarrow.Table; rows",
    "db.run('delta', baseline='a', candidate='b')",
    "db.run('delta', baseline='a', candidate='b', missing='drop')",
    "db.log.variant(dev_score=0.5)",
]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Rerun them, or pass --missing drop.", 'Rerun them, or pass `missing="drop"`.'),
        ("Give --cases and --borderline together.", "Give `cases=...` and `borderline=...` together."),
        ("If they already are, give --same-unit.", "If they already are, give `same_unit=True`."),
        ("Read the labels with --map expected=COLUMN.", 'Read the labels with `map={"expected": COLUMN}`.'),
        (
            "Choose from: --dataset d1 --metric f1, --metric r2.",
            'Choose from: `dataset="d1", metric="f1"`, `metric="r2"`.',
        ),
        ("Keep both with --arm NAME.", "Keep both with `arm=NAME`."),
        ("--borderline counts some.", "`borderline=...` counts some."),
        ("Give it --from Parquet files.", "Give it `connect(source=...)` Parquet files."),
        ("--my-top takes a whole number, not '--top 3'.", "`my_top=...` takes a whole number, not '--top 3'."),
    ],
)
def test_flags_become_keywords(message, expected):
    assert with_keywords(message, {"my_top"}) == expected
    assert with_keywords(expected, {"my_top"}) == expected


@pytest.mark.parametrize(
    "message",
    [
        "There is no arm 'pass --missing drop'. Did you mean 'it's with --missing drop'?",
        "There is no arm 'users' --missing drop'.",
        "The arm vllm --reduce max lacks 2 cases (--missing, ls --format).",
        "runs/--missing.csv has no rows.",
        "Rerun lighteval with --save-details.",
        "Store costs with `evalsql ingest FILE --into slice_costs`.",
    ],
)
def test_other_text_stays(message):
    assert with_keywords(message, set()) == message


def test_in_ipython(monkeypatch, tmp_path):
    pytest.importorskip("IPython")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    program = f"""
import json
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.history_manager.enabled = False
results = [shell.run_cell(cell).result for cell in {CELLS!r}]
json.dump([shell.display_formatter.format(result)[0] for result in results], open("shown.json", "w"))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    _, ingested, rows, _, delta, logged = json.loads((tmp_path / "shown.json").read_text())
    assert "a: 2 rows added" in ingested["text/plain"]
    assert rows["text/html"].count("<tr>") == 51
    assert "&lt;b&gt;1" in rows["text/html"]
    assert "first 50 of 60 rows" in rows["text/plain"]
    assert "Note:" in delta["text/html"]
    assert logged["text/plain"].startswith("Logged variant v0001")
    (refusal,) = [line for line in done.stdout.splitlines() if "EvalsqlError" in line]
    assert 'missing="drop"' in refusal
    assert refusal.count("--missing drop") == 1
    assert "Traceback" not in done.stdout + done.stderr
