"""Long outputs are staged by another route, which must give the rows that short ones do."""

import pytest
from harnesses.support import lm_run, lm_sample

import evalsql
from evalsql.errors import EvalsqlError
from evalsql.ingest import memory, provenance
from evalsql.readers.staging import loading

ENDINGS = ["", "é \U0001f600", "\ud83d", '\0 "\\\n']


def write(metrics, ids=range(60)):
    for task in ("one", "two"):
        answers = [[[f"{task} {case} " * 200 + ENDINGS[case % 4] if case % 7 else ""]] for case in ids]
        answers[-3] = [[["-0.5", "False"]]]
        samples = [
            lm_sample(case, resps=answer, filter="none", **dict.fromkeys(metrics, case % 2))
            for case, answer in zip(ids, answers, strict=True)
        ]
        lm_run("run", samples, task=task)


def stored(database):
    (handle := evalsql.connect(database)).ingest("run")
    return [handle.sql(f"select {each} order by all").to_pylist() for each in ("* from results", "digest from sources")]


@pytest.fixture
def as_if_long(monkeypatch):
    def shrink():
        for module, name in (
            *((loading, "BATCH_CHARACTERS"), (loading, "LONG_OUTPUT_CHARACTERS")),
            *((memory, "STREAMED_TEXT_BYTES"), (provenance, "LARGE_FILE_BYTES")),
        ):
            monkeypatch.setattr(module, name, 20_000)

    return shrink


@pytest.mark.parametrize("metrics", [["acc"], ["a", "b", "c"]])
def test_both_routes_give_the_same_rows(metrics, as_if_long):
    write(metrics)
    usual = stored("usual.duckdb")
    as_if_long()
    assert stored("long.duckdb") == usual
    assert evalsql.connect(source="run").sql("select * from results order by all").to_pylist() == usual[0]


def test_a_fault_is_placed_at_its_row(as_if_long):
    write(["acc"], [*range(60), 50])
    as_if_long()
    with pytest.raises(EvalsqlError, match=r"Duplicate case 'one/50'.*score 51 of.*score 61 of"):
        stored("long.duckdb")
