"""Damaged, oddly shaped and oversized files give an EvalsqlError that names the file."""

import gzip
import json
import random
import shutil
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from harnesses.support import inspect_header, inspect_sample, lm_run, lm_sample, read, save

from evalsql.errors import EvalsqlError
from evalsql.readers import harnesses
from evalsql.readers.harnesses import log_files

READERS = {name: name for name in harnesses.NAMES if name != "trec"} | {"trec-eval": "trec", "ir-measures": "trec"}
ODD_VALUES = [None, True, -1, 0.5, 10**400, float("nan"), "", "text", [], [[]], [None], ["a", 1], {}, {"a": {}}]
TEXT = ("case_id", "metric", "task", "slice", "input", "input_digest", "expected", "output", "error")
TYPES = dict.fromkeys(TEXT, str) | dict.fromkeys(("score", "latency_ms", "cost"), float)
TYPES |= dict.fromkeys(("repeat", "tokens_in", "tokens_out"), int) | {"meta": dict}
ROUNDS = 150


def reshape(value, generator):
    """The value with one part, at any depth, removed or replaced."""
    if not isinstance(value, dict | list) or not value or generator.random() < 0.1:
        return generator.choice(ODD_VALUES)
    key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if generator.random() < 0.1:
        del value[key]
    else:
        value[key] = reshape(value[key], generator)
    return value


def damage(path, generator):
    data = path.read_bytes()
    cut = generator.randrange(len(data))
    if generator.random() < 0.3 or path.suffix not in (".json", ".jsonl", ".parquet"):
        path.write_bytes(data[:cut] + generator.choice([b"", generator.randbytes(2) + data[cut + 2 :]]))
    elif path.suffix == ".json":
        path.write_text(json.dumps(reshape(json.loads(data), generator)))
    elif path.suffix == ".jsonl":
        save(path, [reshape(json.loads(line), generator) for line in data.splitlines()[:1]])
    else:
        try:
            save(path, [reshape(pyarrow.parquet.read_table(path).to_pylist()[0], generator)])
        except (pyarrow.ArrowException, AttributeError, OverflowError, TypeError):
            path.write_bytes(data[:cut])


def check(path, reader):
    harnesses.find(path)
    for run in harnesses.find(path, reader).read(path):
        for row in run.rows:
            assert all(value is None or isinstance(value, TYPES[name]) for name, value in row.items()), row
        assert isinstance(run.arm, str)
        assert isinstance(run.run_id, str | None)
        assert all(isinstance(total.task, str | None) for total in run.totals)


@pytest.mark.parametrize("name", READERS)
def test_seeded_damage_gives_sound_rows_or_a_clean_error(name, fixtures):
    generator = random.Random(name)
    paths = sorted(
        path for path in Path(shutil.copytree(fixtures / "harnesses" / name, "run")).rglob("*.*") if path.is_file()
    )
    refused = 0
    for _ in range(ROUNDS):
        victim = generator.choice(paths)
        original = victim.read_bytes()
        damage(victim, generator)
        for path in paths:
            try:
                check(path, READERS[name])
            except EvalsqlError as error:
                assert any(other.name in str(error) for other in paths), error
                refused += path == victim
        victim.write_bytes(original)
    assert refused


def test_a_cut_line_and_a_missing_field_are_placed():
    path = lm_run("a", [lm_sample(0, acc=1), {"doc_id": 1}])
    with pytest.raises(EvalsqlError, match=r"samples_quiz.*line 2: the field 'doc' is missing"):
        read(path)
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(EvalsqlError, match=r"samples_quiz.*line 2: .*cut short"):
        read(path)


def test_a_cut_archive_is_still_known_as_inspects():
    path = save("log.eval", [("header.json", inspect_header())])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(EvalsqlError, match=r"log\.eval: .*cut short"):
        read(path)


@pytest.mark.parametrize("kept", [0, 30])
@pytest.mark.parametrize(
    ("name", "pattern"),
    [("lm-eval", "samples_*"), ("lighteval", "details_*"), ("helm", "per_instance*"), ("inspect", "*.eval")],
)
def test_a_log_cut_before_its_signs_is_not_passed_over_in_a_folder(name, pattern, kept, cli, fixtures):
    path = next(Path(shutil.copytree(fixtures / "harnesses" / name, "runs")).rglob(pattern))
    path.write_bytes(path.read_bytes()[:kept])
    output = cli("ingest", "runs", status=2).output
    assert path.name in output
    assert "cut short" in output


def test_nesting_past_the_limit():
    path = lm_run("a", [lm_sample(0, acc=1)])
    path.write_bytes(path.read_bytes() + b'{"doc": ' + b"[" * 100_000)
    with pytest.raises(EvalsqlError, match=r"line 2: .*limit of 200 levels"):
        read(path)


def test_decompressed_size_past_the_limit(monkeypatch):
    monkeypatch.setattr(log_files, "DOCUMENT_BYTES", 1 << 20)
    large = inspect_sample(1, "C", input="x" * (2 << 20))
    archive = save("log.eval", [("header.json", inspect_header()), ("samples/1_epoch_1.json", large)])
    Path("log.json.gz").write_bytes(gzip.compress(json.dumps(inspect_header() | {"samples": [large]}).encode()))
    for path in (archive, Path("log.json.gz"), lm_run("a", [lm_sample(0, acc=1), lm_sample(1, doc=large)])):
        with pytest.raises(EvalsqlError, match="limit of 1 MB"):
            read(path)


def test_a_member_larger_than_it_claims():
    path = save("log.eval", [("header.json", inspect_header())])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("samples/1_epoch_1.json", " " * 1_000_000)
        archive.getinfo("samples/1_epoch_1.json").file_size = 10
    with pytest.raises(EvalsqlError, match=r"1_epoch_1\.json: .*damaged"):
        read(path)
