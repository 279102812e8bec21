"""The recipes at hand. Every file is shown to them all, so one is parsed only if a word of its own is in the file."""

import json
import re
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from evalsql.errors import EvalsqlError
from evalsql.readers.harnesses.head import Head

if TYPE_CHECKING:
    from evalsql.readers.recipes.recipe import Recipe

BUILT_IN = Path(__file__).parent / "builtin"
_OWN: dict[Path, "RecipeFile"] = {}


class RecipeFile:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.name = name or path.stem
        self.path = path
        try:
            self.text = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
            raise EvalsqlError(f"Cannot read the recipe {path}: {reason}. Check the file and its path.") from None

    @cached_property
    def recipe(self) -> "Recipe":
        from evalsql.readers.recipes.recipe import parse

        # Checking each expression by itself takes longer than most files do to read. The tests check those built in.
        return parse(self.text, self.path, checks_expressions=self.path.parent != BUILT_IN)

    @cached_property
    def words(self) -> list[bytes]:
        """As recipes usually write them, the words are JSON too, which spares loading a TOML parser."""
        with suppress(ValueError, AttributeError):
            if line := re.search(r"(?m)^words = (\[.*\])$", self.text):
                return [word.encode() for word in json.loads(line[1])]
        return [word.encode() for word in self.recipe.recognise.words]

    @cached_property
    def is_for_tables(self) -> bool:
        return bool(re.search(r"(?m)^[ \t]*\[ *columns *\]", self.text))

    def is_hinted_by(self, head: Head) -> bool:
        """A key of the first record may lie far into the file."""
        return any(word in head.text or word.strip(b'"').decode() in head.record for word in self.words)


@cache
def built_in() -> dict[str, RecipeFile]:
    return {path.stem: RecipeFile(path) for path in sorted(BUILT_IN.glob("*.toml"))}


def own(path: Path) -> RecipeFile:
    """The recipe that --reader names. It is parsed once, unless it changes."""
    file = RecipeFile(path)
    if path not in _OWN or _OWN[path].text != file.text:
        _OWN[path] = file
    return _OWN[path]
