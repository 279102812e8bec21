"""An XML file as plain data. It may declare no entities, so nothing in it expands or is fetched."""

import re
from pathlib import Path
from typing import Any
from xml.parsers import expat

from evalsql.errors import EvalsqlError
from evalsql.readers.files import limits
from evalsql.readers.files.unpacking import opened
from evalsql.readers.harnesses.log_files import DOCUMENT_BYTES, damaged, fault

CHUNK_BYTES = 4 << 20
Element = dict[str, Any]


def root_tag(head: bytes) -> str | None:
    found = re.match(rb"(?s)(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)", head)
    return found[1].decode() if found else None


def load(path: Path) -> Element:
    """An element has its attributes, `tag`, `text`, `parent`, `children`, and a list of those under each one's tag."""
    with opened(path) as file:
        chunk = file.read(CHUNK_BYTES).lstrip()
        # `opened` has turned these into UTF-8, whatever the declaration says.
        is_recoded = re.match(rb"(?i)<\?xml[^>]*encoding=.utf-?(8|16|32)", chunk)
        tree = _Tree(path, expat.ParserCreate("utf-8" if is_recoded else None))
        try:
            while chunk:
                tree.feed(chunk)
                chunk = file.read(CHUNK_BYTES)
            tree.parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise damaged(path, "", error) from None
    return tree.root


class _Tree:
    def __init__(self, path: Path, parser: expat.XMLParserType) -> None:
        self.path, self.parser = path, parser
        self.root: Element = {}
        self.open: list[Element] = []
        self.size = 0
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = self._declaration

    def feed(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size > DOCUMENT_BYTES:
            raise fault(self.path, "", f"over the limit of {DOCUMENT_BYTES >> 20:,} MB of XML. Split the run.")
        self.parser.Parse(chunk, False)
        # The parser holds back a tag until it has all of it.
        self._check_length(self.size - self.parser.CurrentByteIndex)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) >= limits.NESTING:
            raise self._fault(f"XML is nested past the limit of {limits.NESTING} levels. Flatten it.")
        if len(attributes) > limits.COLUMNS:
            raise self._fault(f"<{tag}> has over {limits.COLUMNS:,} attributes, which is the limit. Remove some.")
        parent = self.open[-1] if self.open else None
        element = _Element(attributes, tag=tag, text=[], children=[], parent=parent)
        if parent is None:
            self.root = element
        else:
            parent["children"].append(element)
        self.open.append(element)

    def _text(self, text: str) -> None:
        element: Any = self.open[-1]
        element["text"].append(text)
        element.length += len(text)
        self._check_length(element.length)

    def _end(self, tag: str) -> None:
        element = self.open.pop()
        by_tag: dict[str, list[Element]] = {}
        for child in element["children"]:
            by_tag.setdefault(child["tag"], []).append(child)
        element["text"] = "".join(element["text"]).strip() or None
        element |= {tag: own for tag, own in by_tag.items() if tag not in ("tag", "text", "children", "parent")}

    def _declaration(self, *_: object) -> None:
        raise self._fault("XML with entities or defaults of its own is not read. Write it without a DOCTYPE.")

    def _check_length(self, length: int) -> None:
        if length > limits.FIELD_BYTES:
            raise self._fault(f"a tag or its text is over the limit of {limits.FIELD_BYTES >> 20} MB. Shorten it.")

    def _fault(self, problem: str) -> EvalsqlError:
        return fault(self.path, f"line {self.parser.CurrentLineNumber}", problem)


class _Element(dict[str, Any]):
    length = 0
