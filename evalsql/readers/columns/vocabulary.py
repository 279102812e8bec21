"""Which column of a table is which field of a result."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers.case_fields import FIELDS, VERBATIM
from evalsql.readers.files.finding import InputFile
from evalsql.readers.harness_run import NoScores
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.staged_table import Column, snake_case

# For these, a column with the field's own name does not settle it: a wrong choice would change every result.
CONTESTED = ("case_id", "score")


@dataclass(frozen=True)
class Vocabulary:
    """The column names that a kind of table may have. Readers use it to find the header and to tell unrelated files."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    # Field to the columns that the user named for it.
    mapped: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of_results(cls, options: ReadOptions) -> "Vocabulary":
        mapped = checked_map(options.map, FIELDS)
        if sum(map(bool, (options.score, "score" in mapped, options.exact_match))) > 1:
            raise EvalsqlError("--score, --map score=... and --exact-match each say what the score is. Give one.")
        if options.score:
            mapped["score"] = list(options.score)
        required = ["case_id", "output", "expected"] if options.exact_match else ["case_id", "score"]
        return cls(required, [name for name in FIELDS if name not in required], mapped)

    @cached_property
    def _fields(self) -> dict[str, set[str]]:
        """Each spelling of a column, and the fields that it may be."""
        fields: dict[str, set[str]] = {}
        for name in (*self.required, *self.optional):
            for spelling in self._named(name) if name in self.mapped else chain(*_spellings(name)):
                fields.setdefault(squashed(spelling), set()).add(name)
        return fields

    def _named(self, name: str) -> list[str]:
        """The paths that the user gave for a field, and the columns in which they start."""
        return [spelling for path in self.mapped[name] for spelling in (path, path.split(".")[0])]

    def meanings(self, column: str) -> set[str]:
        return self._fields.get(squashed(column), set()) if len(column) < 200 else set()

    def is_text(self, column: str) -> bool:
        return not self.meanings(column).isdisjoint(VERBATIM)

    def _lacking(self, columns: Iterable[str]) -> list[str]:
        present = {name for column in columns for name in self.meanings(column)}
        return [name for name in self.required if name not in present]

    def is_complete(self, columns: Iterable[str]) -> bool:
        return not self._lacking(columns)

    def check(self, file: InputFile, columns: Sequence[str]) -> None:
        """Refuse a table that lacks a required column. One that has scores is never passed over as unrelated."""
        if lacking := self._lacking([*columns, *file.partitions()]):
            has_scores = "score" in self.required and "score" not in lacking
            raise (EvalsqlError if has_scores else NoScores)(self._no_column(file.name, lacking[0], columns))

    def _no_column(self, table: str, name: str, columns: Sequence[str]) -> str:
        if self.mapped.get(name):
            return f"{table}: {unknown('column', self.mapped[name][0], columns)}"
        other_ways = ", --score COLUMN or --exact-match" if name == "score" else ""
        return (
            f"{table} has no {name} column; its columns are {listing(filter(None, columns))}. "
            f"Say which it is with --map {name}=COLUMN{other_ways}."
        )

    def match(self, table: str, columns: Sequence[Column]) -> dict[str, Column]:
        """The column for each field that the user did not map, by name."""
        spoken_for = {squashed(spelling) for name in self.mapped for spelling in self._named(name)}
        free = [column for column in columns if squashed(column.name) not in spoken_for]
        found = {}
        for name in (*self.required, *self.optional):
            if name not in self.mapped and (column := _candidate(table, name, free)):
                found[name] = column
            elif name in self.required and not self.mapped.get(name):
                raise EvalsqlError(self._no_column(table, name, [column.name for column in columns]))
        return found


def checked_map(given: Mapping[str, str], fields: Iterable[str]) -> dict[str, Sequence[str]]:
    """--map, with its field names checked. An empty column switches a field off."""
    mapped: dict[str, Sequence[str]] = {}
    for name, column in given.items():
        if snake_case(name) not in fields:
            raise EvalsqlError(f"--map takes FIELD=COLUMN. {unknown('field', name, fields)}")
        mapped[snake_case(name)] = [column] if column else []
    return mapped


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    return snake_case(name).replace("_", "")


def _spellings(name: str) -> list[list[str]]:
    """The names that a field's column may have, best first."""
    if name not in FIELDS:
        return [[name]]
    synonyms, last_resorts = FIELDS[name].synonyms.split(), FIELDS[name].last_resorts.split()
    return [[name, *synonyms], last_resorts] if name in CONTESTED else [[name], synonyms, last_resorts]


def _candidate(table: str, name: str, columns: Sequence[Column]) -> Column | None:
    if name in ("arm", "dataset", "metric", "repeat"):
        columns = [column for column in columns if not column.is_nested]
    for is_partition in (False, True):
        for spellings in _spellings(name):
            wanted = set(map(squashed, spellings))
            found = [each for each in columns if each.is_partition == is_partition and squashed(each.name) in wanted]
            if len(found) > 1:
                names = [column.name for column in found]
                advice = (
                    f"Choose with --map {shlex.quote(f'{name}={names[0]}')}."
                    if len(set(names)) > 1
                    else "Rename one, then --map it."
                )
                raise EvalsqlError(f"{table} has {len(found)} columns that could be {name}: {listing(names)}. {advice}")
            if found:
                return found[0]
    return None
