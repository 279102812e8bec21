"""Starting a query: a working example, or a copy of one that exists."""

import re
from glob import escape
from pathlib import Path

from evalsql.errors import EvalsqlError
from evalsql.query.files import functions
from evalsql.query.files.catalog import Catalog, builtin_functions
from evalsql.query.files.project import Project

STARTER = Path(__file__).parent / "starter" / "query.sql"


def new(name: str, *, like: str | None = None, folder: str | Path = "queries") -> list[Path]:
    """Write NAME.sql and its tests, or copy a function, or a query with all beside it. Nothing is overwritten."""
    name, folder = name.removesuffix(".sql"), Path(folder)
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise EvalsqlError(
            f"A query cannot be called '{name}'. Use letters, digits, - and _, and choose the folder with --queries."
        )
    # The project may already list the copy that is about to be made.
    catalog = Catalog([folder] if folder.is_dir() else [], project=Project())
    if function := builtin_functions().get(like or ""):
        text = f"-- {function.help}\ncreate macro {name}{function.definition.removeprefix(function.name)}\n"
        copies = {folder / functions.FOLDER / f"{name}.sql": text.encode()}
    else:
        model = catalog.find(like, builtin=like in catalog.builtin_files).path if like else STARTER
        paths = filter(Path.is_file, sorted(model.parent.glob(f"{escape(model.stem)}.*")))
        copies = {folder / (name + path.name.removeprefix(model.stem)): path.read_bytes() for path in paths}
    if taken := [*catalog.own_files.get(name, ()), *filter(Path.exists, copies)]:
        raise EvalsqlError(f"{taken[0]} already exists. Choose another name, or remove it first.")
    try:
        for target, content in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as out:
                out.write(content)
    except OSError as error:
        raise EvalsqlError(f"Cannot write in {folder}: {error.strerror}. Choose a folder with --queries.") from None
    return list(copies)
