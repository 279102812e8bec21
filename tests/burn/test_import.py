import gzip
import json
from pathlib import Path

import pandas
import pytest

import evalsql
from evalsql import EvalsqlError
from evalsql.ingest.ledger_files import import_log

DATABASE = Path("results.duckdb")
READ = '{"kind": "Read", "logged": "2026-04-01", "dataset": "holdout", "purpose": "release"}\n'


@pytest.fixture
def ledger(fixtures):
    return (fixtures / "burn" / "ledger.jsonl").read_text(encoding="utf-8")


def imported(content, campaign=None, database=DATABASE, name="log.jsonl"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_log(database, [name], campaign)


def tables(database):
    return [database.sql(f"from {name} order by entry").to_pylist() for name in ("variants", "checkpoints", "reads")]


def test_a_ledger_exports_as_it_was_written(cli, ledger):
    ledger += (
        '{"kind":"variant","variant_id":7,"logged":"2026-03-10T09:00:00Z","dev_score":0.80,"kept":0,"x":{"y":[1e3]}}\n'
    )
    Path("log.jsonl").write_text(ledger, encoding="utf-8")
    cli("ingest", "log.jsonl", "--into", "log")
    cli("log", "export", "-o", "out.jsonl")
    assert Path("out.jsonl").read_text(encoding="utf-8") == ledger


def test_a_grown_log_adds_only_its_new_lines(ledger):
    lines = ledger.splitlines(keepends=True)
    assert imported("".join(lines[:4])) == 4
    assert imported(ledger) == 6
    assert imported("".join(json.dumps(json.loads(line), sort_keys=True) + "\n" for line in lines)) == 0
    assert imported(ledger + READ + READ) == 2
    assert imported(ledger + READ + READ + READ) == 1
    assert import_log(Path("other.duckdb"), ["log.jsonl", "./log.jsonl"]) == 13


def test_campaigns_corrections_and_withdrawals_survive_a_round_trip(ledger):
    imported(ledger, "invoices")
    imported(ledger)
    database = evalsql.connect()
    database.log.variant(campaign="invoices", corrects="v0002", kept=True, motivated_by=["q"])
    database.log.checkpoint(withdraws=4)
    database.log.variant(campaign="invoices", dev_score=0.9)
    assert imported(database.log.export()) == 0
    assert imported(database.log.export(), database=Path("copy.duckdb")) == 23
    assert tables(evalsql.connect("copy.duckdb")) == tables(database)
    assert len(database.log.export("invoices").splitlines()) == 12


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_a_ledger_saved_another_way_reads_the_same(ledger, saved):
    imported(saved(ledger))
    assert evalsql.connect().log.export() == ledger


def test_a_ledger_that_went_through_pandas_gives_the_same_tables(ledger):
    imported(ledger)
    frame = pandas.read_json("log.jsonl", lines=True, precise_float=True)
    imported(frame.to_json(orient="records", lines=True), database=Path("copy.duckdb"))
    assert tables(evalsql.connect("copy.duckdb")) == tables(evalsql.connect())


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('"parent": "v0003"', '"parent": "v0030"', "line 6: The parent 'v0030'"),
        ('"variant_id": "v0005"', '"variant_id": "v0002"', "line 8: .* already has a variant 'v0002'"),
        ('"dev_score": 0.71', '"dev_score": NaN', "line 8: dev_score takes a number"),
        ('"dev_score": 0.71', '"dev_score": "0,71"', "line 8: dev_score takes a number"),
        ('"dev_score": 0.71', '"dev_score": 0.71, "dev_score": 0.17', "line 8: .*duplicate key"),
        ("2026-02-03", "02/03/2026", "line 6: logged '02/03/2026' could be"),
        (', "kept": false', "", "line 3: A variant needs kept"),
        ('"Checkpoint"', '"Checkpiont"', "line 2: .*Did you mean 'Checkpoint'"),
        ('"EV-41"}', '"EV-41"', "line 4: .*one JSON object a line"),
    ],
)
def test_one_bad_line_refuses_the_file(ledger, before, after, message):
    imported(READ)
    with pytest.raises(EvalsqlError, match=message):
        imported(ledger.replace(before, after))
    assert evalsql.connect().log.export() == READ


@pytest.mark.parametrize(("before", "after"), [('"holdout_score": 0.66', '"holdout_score": 0.7'), ("false", "true")])
def test_a_line_rewritten_since_the_last_import_is_refused(ledger, before, after):
    imported(ledger)
    with pytest.raises(EvalsqlError, match="--corrects"):
        imported(ledger.replace(before, after))
