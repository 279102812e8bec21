"""JSON from a file, whoever wrote it: how it is laid out, its lines, and parsing that says where it failed."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

from evalsql.errors import EvalsqlError
from evalsql.nested_data import parse_json
from evalsql.readers.files import limits, unpacking


def layout(path: Path) -> Literal["array", "document", "newline_delimited"]:
    """A document is one object over several lines, however they are broken. The other two are DuckDB's words."""
    start = unpacking.head(path).lstrip()
    is_indented = re.match(rb"[^\n]*[\[{,:]\s*\n", start) and not re.match(rb"[^\n]*\n\{", start)
    return "array" if start.startswith(b"[") else "document" if is_indented else "newline_delimited"


def lines(path: Path, name: str, longest: int) -> Iterator[tuple[str, bytes]]:
    """Each line that is not blank, with its place. Only LF ends a line: U+2028 is common inside model output."""
    with unpacking.opened(path) as file:
        for number, line in enumerate(iter(partial(file.readline, longest + 1), b""), 1):
            if len(line) > longest:
                raise EvalsqlError(
                    f"{name}, line {number}: this row is over the limit of {longest >> 20:,} MB. Shorten it."
                )
            if content := line.rstrip():
                yield f"line {number}", content


def parse(data: bytes, place: str, encoding_advice: str = "Save it as UTF-8, or copy it again.", **options: Any) -> Any:
    try:
        return parse_json(data, **options)
    except ValueError as error:
        if "recursion limit" in str(error):
            problem = f"JSON is nested past the limit of {limits.NESTING} levels. Flatten it."
        elif data.decode(errors="ignore").encode() != data and "EOF" not in str(error):
            problem = f"this is not UTF-8 text. {encoding_advice}"
        elif "trailing characters" in str(error) and re.search(rb"\n}\s*{", data):
            problem = "this is several indented JSON objects. Put each on one line, as `jq -c .` does."
        else:
            problem = (
                f"this is not valid JSON ({error}). Correct it or, if the file is damaged or cut short, copy or "
                "export it again."
            )
        raise EvalsqlError(f"{place}: {problem}") from None
