from pathlib import Path

import pytest

from evalsql import store
from evalsql.ingest import ingest
from evalsql.readers.formats import delimited, json_rows
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

DATABASE = Path("results.duckdb")


@pytest.fixture
def write():
    """Write text or bytes exactly as given, and give the path."""

    def run(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return run


@pytest.fixture
def read():
    """Some columns of `results` for files read in place, sorted."""

    def run(*sources, columns="case_id, score", **options):
        with mount(DATABASE, sources, [], ReadOptions(**options)) as mounted:
            return mounted.connection.execute(f"select {columns} from results order by all").fetchall()

    return run


@pytest.fixture
def put():
    """Ingest into results.duckdb."""

    def run(*sources, replace=False, into=None, **options):
        return ingest(DATABASE, sources, ReadOptions(**options), replace=replace, into=into)

    return run


@pytest.fixture
def stored():
    def run(query):
        with store.reading(DATABASE) as connection:
            return connection.execute(query).fetchall()

    return run


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """Large files take a faster route, which must give what small ones do."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "SMALL_FILE_BYTES", 0)
        monkeypatch.setattr(json_rows, "SMALL_FILE_BYTES", 0)
