"""An answer in each output format. Rows stream, and DuckDB writes the JSON and CSV text."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from evalsql.errors import EvalsqlError
from evalsql.output import layouts
from evalsql.output.media import Markdown, Medium, Terminal
from evalsql.output.tables import first_rows, plain_table
from evalsql.query.answer import Answer
from evalsql.query.files.query_files import Query
from evalsql.sqltext import identifier

FORMATS = ("table", "json", "jsonl", "csv", "markdown", "parquet", "html", "svg")
# Text that a spreadsheet would run as a formula gets a leading apostrophe. A plain signed number is harmless.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
SIGNED_NUMBER = r"[+-]\d+(\.\d+)?([eE][+-]?\d+)?"
NEEDS_QUOTES = r'[",;\t\r\n]|^$'
_NUMBERS = ("DOUBLE", "FLOAT", "DECIMAL", "INTEGER", "BIGINT", "HUGEINT", "SMALLINT", "TINYINT", "BOOLEAN")


def write(answer: Answer, format_name: str, out: BinaryIO, *, colour: bool = False) -> None:
    if format_name == "parquet":
        _write_parquet(answer, out)
        return
    lines = {
        "table": lambda: _for_people(answer, Terminal(colour=colour)),
        "markdown": lambda: _for_people(answer, Markdown()),
        "json": lambda: _json_array(_json_lines(answer)),
        "jsonl": lambda: _json_lines(answer),
        "csv": lambda: _csv_lines(answer),
        "html": lambda: iter([_page(answer).rstrip("\n")]),
        "svg": lambda: iter([_chart(answer)]),
    }[format_name]()
    out.writelines(f"{line}\n".encode() for line in lines)


def _for_people(answer: Answer, medium: Medium) -> Iterator[str]:
    if answer.query and (layout := _layout(answer.query)):
        context = {"name": answer.query.name, "rows": answer.records(), "status": answer.status}
        return iter([layouts.render(layout, medium, context, answer.notes, answer.origin).rstrip("\n")])
    notes = ["", *layouts.note_lines(answer.notes, medium)] if answer.notes and isinstance(medium, Markdown) else []
    hide_empty = answer.query.hide_empty if answer.query else ()
    return chain(plain_table(medium, list(answer.columns), answer.stream(), hide_empty), _footer(answer, medium), notes)


def _footer(answer: Answer, medium: Medium) -> Iterator[str]:
    """What a query's footer layout puts below its plain table."""
    if answer.query and (path := answer.query.path.with_name(f"{answer.query.name}.footer.jinja")).exists():
        text = layouts.render(path, medium, {"rows": answer.records()}, origin=answer.origin).strip()
        yield from ["", text] if text else []


def _layout(query: Query) -> Path | None:
    own = query.path.with_name(query.name + layouts.SUFFIX)
    return own if own.exists() else layouts.BUILTIN / f"check{layouts.SUFFIX}" if query.check else None


def shows_notes(answer: Answer, format_name: str) -> bool:
    """Bare rows keep their shape."""
    return format_name == "markdown" or bool(format_name == "table" and answer.query and _layout(answer.query))


def _page(answer: Answer) -> str:
    from evalsql.output import charts, pages

    rows, total = _first_rows(answer, charts.MOST_ROWS)
    query, origin = answer.query, answer.origin
    name = query.name if query else "rows"
    section = pages.Section(rows, total, origin.catalog.step(query) if origin and query else None)
    context = {
        "name": name,
        "help": query.help if query else "",
        "status": answer.status if query and query.check else None,
    }
    return pages.render(pages.SECTIONS, {name: section}, origin, context, answer.notes)


def _chart(answer: Answer) -> str:
    from evalsql.output import charts

    if not answer.query:
        raise EvalsqlError("Only a query file can have a chart. Save the SQL as NAME.sql, with NAME.vl.json beside it.")
    path = charts.beside(answer.query)
    if not path.is_file():
        raise EvalsqlError(
            f"{answer.query.name} has no chart. Write a Vega-Lite specification in {path.name}, beside your own "
            "copy of the query, or use .html for a table."
            if answer.query.builtin
            else f"{answer.query.name} has no chart. Write a Vega-Lite specification in {path}."
        )
    return charts.draw(path, _first_rows(answer, charts.MOST_ROWS + 1)[0])


def _first_rows(answer: Answer, most: int) -> tuple[list[dict[str, Any]], int]:
    """At most this many rows, and how many there are in all. Fewer will do of long texts, if nothing is drawn."""
    from evalsql.output import charts

    take = islice if answer.query and charts.beside(answer.query).is_file() else first_rows
    stream = answer.stream()
    rows = [dict(zip(answer.columns, row, strict=True)) for row in take(stream, most)]
    return rows, len(rows) + sum(1 for _ in stream)


def _json_lines(answer: Answer) -> Iterator[str]:
    fields = ", ".join(f"{identifier(name)} := {identifier(name)}" for name in answer.columns)
    for (line,) in answer.stream([f"to_json(struct_pack({fields}))"]):
        # DuckDB writes NaN and Infinity, which JSON does not have.
        if "NaN" in line or "Infinity" in line:
            yield json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False, separators=(",", ":"))
        else:
            yield line


def _json_array(lines: Iterable[str]) -> Iterator[str]:
    held = "["
    for number, line in enumerate(lines):
        yield held + ("," if number else "")
        held = line
    yield held + "]" if held == "[" else held + "\n]"


def _csv_lines(answer: Answer) -> Iterator[str]:
    yield ",".join(map(_csv_name, answer.columns))
    cells = [
        identifier(name) if kind.startswith(_NUMBERS) and "[" not in kind else _csv_text(f"{identifier(name)}::varchar")
        for name, kind in answer.columns.items()
    ]
    # A row of one null would otherwise be a blank line, which readers skip.
    for (line,) in answer.stream(["concat(" + ", ',', ".join(cells) + ")"]):
        yield line or '""'


def _csv_name(name: str) -> str:
    """`_csv_text` for the header, which is written even when there is no row to compute it in."""
    inert = f"'{name}" if re.search(FORMULA, name, re.A) and not re.fullmatch(SIGNED_NUMBER, name, re.A) else name
    return '"' + inert.replace('"', '""') + '"' if re.search(NEEDS_QUOTES, name) else inert


def _csv_text(text: str) -> str:
    inert = f"""if(regexp_matches({text}, '{FORMULA}') and not regexp_full_match({text}, '{SIGNED_NUMBER}'),
        '''' || {text}, {text})"""
    return f"""if(regexp_matches({text}, '{NEEDS_QUOTES}'), '"' || replace({inert}, '"', '""') || '"', {inert})"""


def _write_parquet(answer: Answer, out: BinaryIO) -> None:
    from pyarrow import parquet

    with answer.batches() as batches, parquet.ParquetWriter(out, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
