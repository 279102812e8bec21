"""Starting a query: a working example, or a copy of one that exists."""

import re
from glob import escape
from pathlib import Path

from evalsql.errors import EvalsqlError
from evalsql.query.catalog import Catalog

STARTER = Path(__file__).parent / "starter" / "query.sql"


def new(name: str, *, like: str | None = None, folder: str | Path = "queries") -> list[Path]:
    """Write NAME.sql with its tests, and the layout and chart of the query it is like. Nothing is overwritten."""
    name, folder = name.removesuffix(".sql"), Path(folder)
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise EvalsqlError(
            f"A query cannot be called '{name}'. Use letters, digits, - and _, and choose the folder with --queries."
        )
    catalog = Catalog([folder] if folder.is_dir() else [])
    model = catalog.find(like, builtin=like in catalog.builtin_files).path if like else STARTER
    copies = {
        folder / (name + path.name.removeprefix(model.stem)): path
        for path in sorted(model.parent.glob(f"{escape(model.stem)}.*"))
        if path.is_file()
    }
    if taken := [*catalog.own_files.get(name, ()), *filter(Path.exists, copies)]:
        raise EvalsqlError(f"{taken[0]} already exists. Choose another name, or remove it first.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for target, source in copies.items():
            with target.open("xb") as out:
                out.write(source.read_bytes())
    except OSError as error:
        raise EvalsqlError(f"Cannot write in {folder}: {error.strerror}. Choose a folder with --queries.") from None
    return list(copies)
