import subprocess
import sys
from pathlib import Path

import pytest

import evalsql


@pytest.fixture
def database():
    """results.duckdb, holding the arm 'old' with two rows."""
    Path("old.csv").write_text("id,score\na,1\nb,0\n")
    evalsql.connect("results.duckdb").ingest("old.csv")
    return Path("results.duckdb")


@pytest.fixture
def start():
    """Start Python with these arguments, and make sure that it has ended when the test does."""
    started = []

    def run(*arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **pipes, **options))
        return started[-1]

    yield run
    for child in started:
        with child:
            child.kill()
