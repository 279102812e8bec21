import os
from pathlib import Path

import duckdb
import pytest
from builders import stored


@pytest.fixture
def complete(process):
    def offered(line):
        shell = {"_EVALSQL_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        result = process(env=os.environ | shell | {"EVALSQL_WAIT": "600"}, timeout=120)
        assert result.stderr == ""
        return [entry.removeprefix("plain,") for entry in result.stdout.splitlines() if entry.startswith("plain,")]

    return offered


def test_queries_arms_and_metrics_are_completed(complete):
    stored({"v1": [1], "v2": [1], "v\x1b[2J": [1], "other": [1]}, metric="recall")
    Path("results.duckdb").rename("mine.duckdb")
    Path("queries").mkdir()
    Path("queries/delta.sql").write_text("from {{ ref('delta') }}")
    Path("queries/delay.sql").write_text("{% broken")
    assert complete("evalsql run del") == ["delay", "delta"]
    assert complete("evalsql run delay --") == []
    assert complete("evalsql compare --db mine.duckdb v1 v") == ["v1", "v2"]
    assert complete("evalsql run delta --db mine.duckdb --metric r") == ["recall"]


def test_a_locked_or_absent_database_offers_nothing(complete):
    assert complete("evalsql audit v") == []
    assert not Path("results.duckdb").exists()
    stored({"v1": [1]})
    with duckdb.connect("results.duckdb"):
        assert complete("evalsql audit v") == []
    assert complete("evalsql audit v") == ["v1"]
