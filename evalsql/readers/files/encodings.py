"""Tables that were not saved as Unicode. They are read from a UTF-8 copy, so no reader knows of encodings."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from evalsql.errors import EvalsqlError
from evalsql.readers.files import unpacking
from evalsql.readers.files.finding import InputFile
from evalsql.text import aside

ADVICE = "Name its encoding with --encoding, such as cp1252, cp1251 or cp932, or save it as UTF-8."
# The detector uses the web's names, which stand for these wider codecs.
_CODECS = {"Shift_JIS": "cp932", "GBK": "gb18030", "EUC-KR": "cp949", "Big5": "big5hkscs", "windows-874": "cp874"}


def as_utf8(file: InputFile, encoding: str | None, scratch: Callable[[], Path]) -> InputFile:
    """The file, with UTF-8 as its `content`. A byte-order mark outranks `encoding`."""
    if encoding is None and b"\0" in unpacking.head(file.on_disk)[:200].partition(b"\n")[0]:
        raise EvalsqlError(f"{file.name} is not a table in a format that evalsql reads. Save it as CSV UTF-8.")
    if (encoding is None and _is_utf8(file)) or unpacking.declares_unicode(file.on_disk):
        return file
    chosen = encoding or _detected(file)
    decoder, line = codecs.getincrementaldecoder(chosen)(), 1
    with (copy := scratch()).open("w", encoding="utf-8", newline="") as out:
        try:
            for chunk in _chunks(file):
                out.write(text := decoder.decode(chunk))
                line += text.count("\n")
            out.write(decoder.decode(b"", final=True))
        except UnicodeError as error:
            line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise EvalsqlError(f"{file.name}, line {line}: this is not {chosen} text. {ADVICE}") from None
    if encoding is None:
        aside(f"{file.name} is not UTF-8, so it was read as {chosen}. If its letters look wrong, add --encoding NAME.")
    return replace(file, recoded=copy)


def _detected(file: InputFile) -> str:
    from chardetng_py import EncodingDetector

    detector = EncodingDetector()
    for chunk in chain(_chunks(file), [b""]):
        detector.feed(chunk, last=not chunk)
    # With no region given, a lone £ or ï is taken for a letter of Central Europe.
    name: str = detector.guess(tld=b"uk", allow_utf8=False)
    return _CODECS.get(name, name)


def _is_utf8(file: InputFile) -> bool:
    try:
        for _ in codecs.iterdecode(_chunks(file), "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _chunks(file: InputFile) -> Iterator[bytes]:
    with unpacking.opened(file.on_disk) as stream:
        yield from iter(partial(stream.read, unpacking.CHUNK_BYTES), b"")
