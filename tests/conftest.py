import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from evalsql.cli import cli as evalsql_cli

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, so the default results.duckdb and ./queries are its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("EVALSQL_DB", raising=False)
    monkeypatch.delenv("EVALSQL_PATH", raising=False)


@pytest.fixture
def cli():
    """Run a command in this process and insist on its exit status. Notes go to `caplog`."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(evalsql_cli, [str(item) for item in arguments], stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert "failed unexpectedly" not in result.stderr
        return result

    return run


@pytest.fixture
def process():
    """Run a command as a real process and insist on its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "evalsql", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        assert "failed unexpectedly" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def corpus():
    """Real harness files, which are not ours to redistribute."""
    if not os.environ.get("EVALSQL_CORPUS"):
        pytest.skip("EVALSQL_CORPUS is not set")
    return Path(os.environ["EVALSQL_CORPUS"])
