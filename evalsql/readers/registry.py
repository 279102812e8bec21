"""Which reader takes a file: another package's, a recipe, or a harness's. Any other file is an ordinary table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.readers import harnesses, plugins
from evalsql.readers.harness_run import Harness, Run
from evalsql.readers.harnesses.head import Head
from evalsql.readers.plugins import PythonReader
from evalsql.readers.read_options import is_sql, is_toml
from evalsql.readers.recipes.shelf import RecipeFile, built_in, own

# How JSON and XML begin.
DOCUMENTS = (b"{", b"[", b"<")


def check(name: str, others: Sequence[str]) -> None:
    """Refuse a --reader that names nothing, or a recipe that is not valid."""
    known = [*harnesses.NAMES, *built_in(), *plugins.declared()]
    if name not in known and not is_toml(name):
        raise unknown("reader", name, [*others, *known])
    if isinstance(reader := _reader(name), RecipeFile):
        _ = reader.recipe


def is_reader(name: str | None) -> bool:
    """Whether --reader means a reader of whole files, rather than a way to read ordinary tables."""
    reader = _reader(name) if name else None
    return not reader.is_for_tables if isinstance(reader, RecipeFile) else bool(reader) or name in harnesses.NAMES


def named(name: str, path: Path) -> Harness | None:
    return _harness(name, reader) if (reader := _reader(name)) else harnesses.find(path, name)


def recognised(path: Path, only: str | None = None) -> Harness | None:
    """With `only`, no other reader may take the file."""
    head = Head(path)
    if only and (reader := _reader(only)):
        # A recipe of one's own need not say how to recognise its files.
        is_open = isinstance(reader, RecipeFile) and not reader.words and head.text.startswith(DOCUMENTS)
        return _harness(only, reader) if is_open else _asked(only, reader, head)
    asked = () if only else (_asked(name, reader, head) for name, reader in _readers().items())
    found = next(filter(None, asked), None) or harnesses.find(path, head=head)
    return found if found and only in (None, found.name) else None


def for_table(columns: Sequence[str], reader: str | None) -> RecipeFile | None:
    """The recipe for an ordinary table with these columns. `--reader table` asks for none."""
    if reader and isinstance(chosen := _reader(reader), RecipeFile):
        return chosen
    if reader == "table" or is_sql(reader):
        return None
    listed = "\n".join(columns).encode(errors="replace")
    files = (file for file in _readers().values() if isinstance(file, RecipeFile) and file.is_for_tables)
    hinted = (file for file in files if any(word in listed for word in file.words))
    return next((file for file in hinted if file.recipe.recognise.fits(columns)), None)


def _readers() -> dict[str, RecipeFile | PythonReader]:
    """Other packages' come first, and take the place of any built-in one of the same name."""
    added = plugins.working()
    return added | {name: file for name, file in built_in().items() if name not in added}


def _reader(name: str) -> RecipeFile | PythonReader | None:
    if is_toml(name):
        return own(Path(name).expanduser())
    return plugins.load(name) if name in plugins.declared() else built_in().get(name)


def _asked(name: str, reader: RecipeFile | PythonReader, head: Head) -> Harness | None:
    if not isinstance(reader, RecipeFile):
        with _blaming(name, head.path):
            return _harness(name, reader) if reader.wrote(head) else None
    if reader.is_for_tables or not head.text.startswith(DOCUMENTS) or not reader.is_hinted_by(head):
        return None
    from evalsql.readers.recipes import running

    if (said := running.recognised(reader.recipe, head)) is None:
        return None
    return replace(
        _harness(name, reader), is_last_resort=bool(said.get("last_resort")), insists=reader.recipe.recognise.always
    )


def _harness(name: str, reader: RecipeFile | PythonReader) -> Harness:
    if not isinstance(reader, RecipeFile):
        return Harness(name, partial(_read_with, name, reader), kind="reader")
    from evalsql.readers.recipes import running

    return Harness(reader.name, partial(running.read, reader.recipe, reader.name), kind="recipe")


def _read_with(name: str, reader: PythonReader, path: Path) -> list[Run]:
    def guarded(rows: Any) -> Iterator[Any]:
        with _blaming(name, path):
            yield from rows

    with _blaming(name, path):
        runs = list(reader.read(path))
        for run in runs:
            run.rows = guarded(run.rows)
        return runs


@contextmanager
def _blaming(name: str, path: Path) -> Iterator[None]:
    try:
        yield
    except EvalsqlError:
        raise
    except Exception as error:
        raise plugins.failure(name, f"failed on {path}", error) from error
