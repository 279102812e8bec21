"""Names made of several columns, such as {model}@{date}."""

from evalsql.errors import EvalsqlError
from evalsql.readers.columns import casts
from evalsql.readers.columns.paths import reach
from evalsql.readers.files.finding import absolute
from evalsql.readers.read_options import TEMPLATE_PART
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable, by_origin
from evalsql.sqltext import literal


def filled(table: StagedTable, template: str) -> Column:
    pieces, position = [], 0
    for part in TEMPLATE_PART.finditer(template):
        pieces.append(literal(template[position : part.start()]))
        try:
            pieces.append(_value(table, part[1]) if part[1] else literal(part[0][0]))
        except EvalsqlError as error:
            raise EvalsqlError(
                f"{error} In '{template}', braces stand for a column, {{file}}, {{folder}} or {{row}}. "
                "Double one to mean itself."
            ) from None
        position = part.end()
    column = Column(template, f"({' || '.join([*pieces, literal(template[position:])])})")
    table.refuse_where(f"{column.sql} is null", f"a column of '{template}' is empty. Fill it in.")
    return column


def _value(table: StagedTable, name: str) -> str:
    if name == "row" and all(column.key != "row" for column in table.columns):
        return table.position()
    values = [_of_origin(origin, name) for origin in table.origins]
    if known := [literal(value) for value in values if value is not None]:
        return by_origin(known)
    return f"nullif({casts.label(table, reach(table, name))}, '')"


def _of_origin(origin: RowOrigin, name: str) -> str | None:
    file = origin.file
    if name in ("file", "folder") and (file.path is None or file.is_stream):
        raise EvalsqlError(f"{file.name} has no {{{name}}}: it is not a saved file.")
    if name == "folder":
        return absolute(file.on_disk).parent.name
    if origin.run and name in ("arm", "model", "dataset"):
        return (origin.run.dataset or "default") if name == "dataset" else origin.run.arm
    return file.stem if name == "file" else None
