"""Finding and reading sweep reports. Numbers are read as decimals, which keep the precision they were written to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, listing
from evalsql.nested_data import parse
from evalsql.output.saving import EXTENSIONS
from evalsql.text import counted, note
from evalsql.verify.figures import Figure, read_figures

Document = dict[str, Any]
# A field's dotted name, and what is wrong with it.
Fault = tuple[str, str]
NOT_MEASURED = "not measured"
FORMATS = ("yaml", "json", "markdown")
# A report is a page. A larger file is something else, such as the results it was made from.
MOST_BYTES = 10_000_000
ONLY_DATA = (
    "Only YAML and JSON reports can be verified, or a block of YAML in Markdown: prose and HTML are for reading. "
    "Write one with -o FILE.yaml."
)
_YAML_BLOCK = r"(?ms)^```[ \t]*(?:ya?ml)?[ \t]*\r?\n((?:(?!^```).)*?^winner:.*?)^```"
# A value that YAML cannot read: words after a closing bracket, or a second colon. A comment may follow.
_LOOSE_VALUE = (
    r"""(?m)^( *\w+: +)(\[[^\[\]\n]*\] *[^\s#,][^\n]*?|[^\s\[{"'|>#](?:(?! #)[^\n])*?: [^\n]*?)( +#[^\n]*|\r?)$"""
)


def read_reports(paths: Iterable[Path]) -> Iterator[tuple[Path, Document]]:
    """A file that is named must be a report. In a folder, other files are passed over with a note."""
    for path in paths:
        if path.is_dir():
            yield from _in_folder(path)
        elif not path.exists():
            raise EvalsqlError(f"There is no file or folder {path}. Give the reports that `report sweep` wrote.")
        elif report := _read(path):
            yield path, report
        else:
            raise EvalsqlError(f"{path} is not a sweep report. {ONLY_DATA}")


def _in_folder(folder: Path) -> list[tuple[Path, Document]]:
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    found = {path: _read(path) for path in sorted(visible) if path.is_file()}
    if not any(found.values()):
        raise EvalsqlError(f"There is no sweep report in {folder}. {ONLY_DATA}")
    if others := [str(path) for path, report in found.items() if not report]:
        note(f"Not verified, as no sweep report in YAML or JSON: {counted(len(others), 'file')} ({listing(others)}).")
    return [(path, report) for path, report in found.items() if report]


def _read(path: Path) -> Document | None:
    kind = EXTENSIONS.get(path.suffix.lower())
    if kind not in FORMATS or path.stat().st_size > MOST_BYTES:
        return None
    try:
        document = _parse(path.read_bytes(), kind)
    except (OSError, ValueError, RecursionError) as error:
        raise EvalsqlError(f"Cannot read {path} as {kind.upper()}: {error}\nRestore it, or move it away.") from None
    if not (isinstance(document, dict) and document.keys() & {"sweep_id", "winner"}):
        return None
    read_figures(document)
    return document


def _parse(data: bytes, kind: str) -> Any:
    """What a person wrote may be only nearly YAML."""
    if kind == "markdown":
        blocks = re.findall(_YAML_BLOCK, data.decode("utf-8-sig", errors="replace"))
        if len(blocks) > 1:
            raise ValueError("it holds several reports. Give each a file.")
        return _parse(blocks[0].encode(), "yaml") if blocks else None
    try:
        return parse(data, kind, decimal)
    except ValueError:
        if kind == "yaml":
            with suppress(ValueError):
                return parse(re.sub(_LOOSE_VALUE, _quoted, data.decode("utf-8-sig")), kind, decimal)
        raise


def _quoted(found: re.Match[str]) -> str:
    return found[1] + "'" + found[2].replace("'", "''") + "'" + found[3]


def decimal(written: str) -> Decimal | str:
    """NaN and the infinities stay text, which no check takes for a number."""
    with suppress(InvalidOperation):
        if (number := Decimal(written)).is_finite():
            return number
    return written


def lookup(report: Document, field: str) -> Any:
    """The value under a dotted name, or None."""
    value: Any = report
    for key in field.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_number(value: object) -> bool:
    return isinstance(value, int | Decimal) and not isinstance(value, bool) and -1e308 < value < 1e308


def last_digit(*numbers: Decimal | int) -> Decimal:
    """The worth of the finest digit written in any of these."""
    return min(
        number.digit if isinstance(number, Figure) else Decimal(1).scaleb(int(Decimal(number).as_tuple().exponent))
        for number in numbers
    )
