"""`evalsql init`: a project file that describes the data at hand."""

from pathlib import Path

from evalsql.errors import EvalsqlError
from evalsql.init.surveying import survey
from evalsql.init.writing import project_text
from evalsql.location import Location
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.project import NAME, nearest_file


def refuse_second_file() -> None:
    if Path(NAME).exists() or Path(NAME).is_symlink():
        raise EvalsqlError(f"{NAME} exists already. Edit it, or move it away first.")
    if above := nearest_file():
        raise EvalsqlError(f"This folder is in the project of {above}, which a file here would hide. Edit that one.")


def write_project(location: Location, catalog: Catalog) -> Path:
    refuse_second_file()
    text = project_text(location, survey(location, catalog))
    try:
        with Path(NAME).open("xb") as out:
            out.write(text.encode(errors="replace"))
    except OSError as error:
        raise EvalsqlError(f"Cannot write {NAME}: {error.strerror}.") from None
    return Path(NAME)
