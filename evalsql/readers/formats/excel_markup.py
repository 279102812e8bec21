"""What calamine does not report of a workbook: formulas that were never calculated, ids shown as 007, and its size."""

import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from evalsql.errors import EvalsqlError
from evalsql.readers.files import limits

# A row, from 1, and a column, from 0.
Cell = tuple[int, int]
# A cell that is not empty. Those that only have a style close at once.
_CELL = rb'<c (?=%s)(?:[^>]*? )?r="([A-Z]+)([0-9]+)"[^>]*(?<!/)>'
# A formula whose result is an empty text has the type str.
_UNCALCULATED = _CELL % rb'(?![^>]*\bt="str")' + rb"\s*<f[^<]*(?:</f>)?\s*(?:<v ?/>|<v></v>|</c>)"


class Markup(NamedTuple):
    uncalculated: list[Cell]
    # How many digits a format such as 000 shows.
    zero_padded: dict[Cell, int]


def worksheets(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[str, Markup]]:
    """Each sheet of cells, by its title."""
    links = {link.get("Id"): link for link in _parsed(archive, "xl/_rels/workbook.xml.rels")}
    styles = _padding_styles(_parsed(archive, "xl/styles.xml")) if "xl/styles.xml" in archive.namelist() else {}
    for sheet in _parsed(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        link = next(links[value] for key, value in sheet.items() if key.endswith("}id"))
        if link.attrib["Type"].endswith("/worksheet"):
            xml = archive.read("xl/" + link.attrib["Target"].lstrip("/").removeprefix("xl/"))
            if prefixed := re.search(rb"<(\w+:)worksheet", xml[:1024]):
                xml = xml.replace(b"<" + prefixed[1], b"<").replace(b"</" + prefixed[1], b"</")
            _check_size(xml, f"{name}, sheet '{sheet.get('name')}',")
            padded = {cell: digits for style, digits in styles.items() for cell in _cells(_styled(style), xml)}
            has_formulas = b"<f" in xml
            yield sheet.attrib["name"], Markup(_cells(_UNCALCULATED, xml) if has_formulas else [], padded)


def _check_size(xml: bytes, name: str) -> None:
    """calamine makes room for the whole rectangle, however few of its cells are filled."""
    if far := set(re.findall(rb' r="([A-Z]{2,})[0-9]+"[^>]*>\s*<[fiv]', xml)):
        limits.check_columns(name, width := 1 + max(map(_column, far)))
    else:
        width = 26
    last_row = xml.rfind(b"<row ", 0, max(xml.rfind(b"<v>"), xml.rfind(b"<is>"), xml.rfind(b"</f>"), 0))
    if (number := re.compile(rb'\br="([0-9]+)"').search(xml, last_row)) and int(number[1]) * width > limits.SHEET_CELLS:
        raise EvalsqlError(
            f"{name} spans over {limits.SHEET_CELLS:,} cells, which is the limit. Clear any stray cell far from the "
            "table, or save the sheet as CSV."
        )


def _padding_styles(styles: Element) -> dict[int, int]:
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: len(code) for style, code in enumerate(used) if re.fullmatch("00+", code)}


def _styled(style: int) -> bytes:
    return _CELL % (rb'[^>]*\bs="%d"' % style) + rb"(?=\s*(?:<f[^<]*(?:</f>)?\s*)?<v>[^<])"


def _cells(pattern: bytes, xml: bytes) -> list[Cell]:
    return [(int(row), _column(letters)) for letters, row in re.findall(pattern, xml)]


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _parsed(archive: zipfile.ZipFile, member: str) -> Element:
    return fromstring(archive.read(member))
