"""Each harness's fixture, through the product. The expected counts are those the fixtures' script starts from."""

import gzip
import json
import runpy
import shutil
from pathlib import Path

import pytest

import evalsql
from evalsql.readers.harnesses.inspect_ai.eval_archive import zstd

FOLDERS = ["every-eval-ever", "helm", "inspect", "inspect-samples", "lighteval", "lm-eval"]
FILES = ["ir-measures", "swe-bench", "trec-eval"]
COPIES = {
    "bom": ("", lambda data: b"\xef\xbb\xbf" + data),
    "crlf": ("", lambda data: data.replace(b"\n", b"\r\n")),
    "utf-16": ("", lambda data: data.decode().encode("utf-16")),
    "gzip": (".gz", gzip.compress),
    "zstd": (".zst", zstd.compress),
}


def stored(folder):
    # A log with no time of its own gets that of the reading.
    relations = ("results", "(select * exclude (started_at) from arms)", "contracts")
    tables = ", ".join(f"(select list(rows_read order by rows_read) from {each} as rows_read)" for each in relations)
    return evalsql.connect(source=folder).sql(f"select to_json(row({tables})) as stored").to_pylist()


@pytest.mark.parametrize("name", [*FOLDERS, *FILES, "promptfoo"])
def test_compare_needs_no_options(name, cli, fixtures, caplog):
    folder = fixtures / "harnesses" / name
    sides = sorted(folder.iterdir(), reverse=True)
    if name == "promptfoo":
        sides = ["old", "new", "--from", folder, "--metric", "pass"]
    (delta,) = json.loads(cli("compare", *sides, "--format", "json").stdout)["delta"]
    counts = [delta[key] for key in ("cases", "baseline_score", "candidate_score", "improved", "worsened")]
    assert counts == [8, 0.5, 0.75, 3, 1]
    assert caplog.text == ""


@pytest.mark.parametrize("name", [*FOLDERS, *FILES, "promptfoo"])
def test_saved_copies_of_text_logs_read_alike(name, fixtures):
    original = fixtures / "harnesses" / name
    expected = stored(original)
    for copy, (suffix, encode) in COPIES.items():
        for path in list(Path(shutil.copytree(original, copy)).rglob("*")):
            if path.suffix in (".json", ".jsonl", ".txt", ".tsv"):
                path.rename(f"{path}{suffix}").write_bytes(encode(Path(f"{path}{suffix}").read_bytes()))
        assert stored(copy) == expected, copy


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("lm-eval", "results_*"), ("lighteval", "results_*"), ("helm", "stats.json"), ("every-eval-ever", "units.json")],
)
def test_a_file_of_totals_stands_for_its_run(name, pattern, fixtures):
    folder = fixtures / "harnesses" / name / "old"
    (totals,) = folder.rglob(pattern)
    assert stored(totals) == stored(folder)


def test_the_script_makes_the_fixtures(fixtures):
    runpy.run_path(str(fixtures / "harnesses/make.py"))["main"](Path("made"))
    for folder in Path("made").iterdir():
        assert stored(folder) == stored(fixtures / "harnesses" / folder.name)
