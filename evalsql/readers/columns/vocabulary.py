"""Which column of a table is which field of a result."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.readers import registry
from evalsql.readers.case_fields import EXPLAINING, FIELDS, VERBATIM, of_kind
from evalsql.readers.columns import ballots, names
from evalsql.readers.columns.names import squashed
from evalsql.readers.files.finding import InputFile
from evalsql.readers.harness_run import NoScores
from evalsql.readers.read_options import ReadOptions, map_flag, template_parts
from evalsql.readers.staging.staged_table import Column
from evalsql.text import snake_case

# For these, a column with the field's own name does not settle it: a wrong choice would change every result.
CONTESTED = ("case_id", "score")


class NoScoreColumn(NoScores):
    def __init__(self, message: str, columns: Sequence[str]) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True)
class Vocabulary:
    """The column names that a kind of table may have. Readers use it to find the header and to tell unrelated files."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    # Field to the columns that the user named for it.
    mapped: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The metrics that the project defines, and the columns of each of its formulas. They can stand in for a score.
    metrics: Sequence[str] = ()
    formulas: Sequence[Sequence[str]] = ()
    # The columns that a definition looks for in `meta`, even if they are also some field.
    kept_in_meta: Collection[str] = ()
    computes: bool = False
    # An id and scores that lack the usual names are looked for once the rows are staged.
    guesses: bool = False
    # Where the rows are in a JSON document.
    rows: str | None = None
    # Other columns that the user named, as arms or knobs.
    also_named: Collection[str] = ()

    @classmethod
    def of_results(cls, options: ReadOptions) -> "Vocabulary":
        mapped = checked_map(options.map, [*FIELDS, *EXPLAINING])
        if sum(map(bool, (options.score, "score" in mapped, options.exact_match))) > 1:
            raise EvalsqlError("--score, --map score=... and --exact-match each say what the score is. Give one.")
        if options.score:
            mapped["score"] = list(options.score)
        is_compared = options.exact_match or options.compute
        required = ["case_id", *["score"] * (not is_compared or any(mapped.get("score", ())))]
        required += ["output", "expected"] if is_compared else []
        optional = [name for name in FIELDS if name not in required]
        definitions = options.project.metrics
        formulas = [_formula_columns(own["formula"]) for own in definitions.values() if "formula" in own]
        keys = [own.get(name, "").split(",") for own in definitions.values() for name in ("controls", "cluster")]
        kept = {*chain(*keys, *(named for named, _ in formulas))} - {"", *FIELDS}
        named = (*options.arm_columns, *options.arms_asked_for, *options.knobs)
        plain = cls(required, optional, mapped, kept_in_meta=kept, computes=bool(options.compute))
        plain = replace(plain, guesses=True, rows=options.rows, also_named=named)
        if options.exact_match or "score" in mapped:
            return plain
        metrics = [name for name in definitions if name not in ("score", "scores", *of_kind("usage"))]
        return replace(plain, metrics=metrics, formulas=[numbers for _, numbers in formulas if numbers])

    def defined_metrics(self, columns: Iterable[str]) -> list[str]:
        """The columns that are metrics because the project names them: none, beside a score column that it does not."""
        present = set(map(squashed, columns)) if self.metrics or self.formulas else set()
        named = {squashed(name): name for name in self.metrics if squashed(name) in present}
        scores = (present.intersection(map(squashed, spellings)) for spellings in _spellings("score"))
        summed = {squashed(name): name for own in self.formulas if {*map(squashed, own)} <= present for name in own}
        is_long = not present.isdisjoint(map(squashed, chain(*_spellings("metric"))))
        if (best := next(filter(None, scores), set())) and (is_long or not best <= named.keys()):
            return []
        return list((summed | named).values())

    @cached_property
    def _fields(self) -> dict[str, set[str]]:
        """Each spelling of a column, and the fields that it may be."""
        fields: dict[str, set[str]] = {}
        for name in (*self.required, *self.optional):
            for spelling in self._named(name) if name in self.mapped else chain(*_spellings(name)):
                fields.setdefault(squashed(spelling), set()).add(name)
        for spelling in (*self.metrics, *chain(*self.formulas)):
            fields.setdefault(squashed(spelling), set()).add("a defined metric")
        return fields

    def _named(self, name: str) -> list[str]:
        """The paths that the user gave for a field, alone or in a template, and the columns in which they start."""
        paths = [path for given in self.mapped[name] for path in (given, *template_parts(given))]
        return [spelling for path in paths for spelling in (path, path.split(".")[0])]

    def meanings(self, column: str) -> set[str]:
        return self._fields.get(squashed(column), set()) if len(column) < 200 else set()

    def knows(self, column: str) -> bool:
        """Whether a header could have this cell."""
        if self.meanings(column) or not self.guesses:
            return bool(self.meanings(column))
        is_short = column.count(" ") < 3
        if ballots.key(column) in ballots.KNOWN:
            return True
        return column in self.also_named or (is_short and (names.names_case(column) or names.names_score(column)))

    def is_text(self, column: str) -> bool:
        return not self.meanings(column).isdisjoint(VERBATIM) or (self.guesses and names.names_case(column))

    def ballot(self, columns: Sequence[str]) -> ballots.Ballot | None:
        """The columns that hold votes, if the table has no other scores."""
        scored = [column for column in columns if "score" in self.meanings(column)]
        ballot = ballots.ballot_of(columns, scored[0] if scored and "score" in self.mapped else None)
        if not ballot or "output" in self.required or self.defined_metrics(columns):
            return None
        if ballot.is_certain:
            scored = [column for column in scored if squashed(column) in map(squashed, _spellings("score")[0])]
        elif any("arm" in self.meanings(column) for column in columns):
            return None
        return None if {*scored} - {*ballot.verdicts} else ballot

    def _lacking(self, columns: Iterable[str]) -> list[str]:
        listed = list(columns)
        if self.guesses and (ballots.SHEET_KEY in listed or self.ballot(listed)):
            return []
        present = {name for column in listed for name in self.meanings(column)}
        present |= {"score"} if self.defined_metrics(listed) else set()
        for name, paths in self.mapped.items():
            if (parts := {*chain(*map(template_parts, paths))}) and parts <= {"file", "folder", "row"}:
                present.add(name)
        return [name for name in self.required if name not in present]

    def is_complete(self, columns: Iterable[str]) -> bool:
        return not self._lacking(columns)

    def check(self, file: InputFile, columns: Sequence[str]) -> None:
        """Refuse a table that lacks a required column. One that has scores is never passed over as unrelated."""
        lacking = self._lacking([*columns, *file.partitions()])
        if lacking and not self._is_worth_staging(file, columns, lacking):
            message = self._no_column(file.name, lacking[0], columns)
            if "score" in lacking:
                raise NoScoreColumn(message, columns)
            has_scores = "score" in self.required or (
                self.computes and any("score" in self.meanings(each) for each in columns)
            )
            raise (EvalsqlError if has_scores else NoScores)(message)

    def _is_worth_staging(self, file: InputFile, columns: Sequence[str], lacking: Sequence[str]) -> bool:
        if not self.guesses:
            return False
        if file.is_named:
            return len(columns) > 1 or any(map(self.knows, columns))
        if registry.for_table(columns, None):
            return True
        if lacking == ["case_id"]:
            return "score" in self.required or any(map(names.names_case, columns))
        has_case = "case_id" not in lacking or any(map(names.names_case, columns))
        has_scores = any(names.names_score(each) or each in self.also_named for each in columns)
        return has_case and has_scores and "score" not in self.mapped and {*lacking} <= {*CONTESTED}

    def _no_column(self, table: str, name: str, columns: Sequence[str]) -> str:
        if self.mapped.get(name):
            return f"{table}: {unknown('column', self.mapped[name][0], columns)}"
        other_ways = ", --score COLUMN, --exact-match or --compute NAME" if name == "score" else ""
        return (
            f"{table} has no {name} column; its columns are {listing(filter(None, columns))}. "
            f"Say which it is with --map {name}=COLUMN{other_ways}."
        )

    def unmapped(self, columns: Sequence[Column]) -> list[Column]:
        # A column that is only part of a name can still be a field of its own.
        whole = [name for name, paths in self.mapped.items() if not any(map(template_parts, paths))]
        spoken_for = {squashed(spelling) for name in whole for spelling in self._named(name)}
        return [column for column in columns if squashed(column.name) not in spoken_for]

    def match(self, table: str, columns: Sequence[Column]) -> dict[str, Column]:
        """The column for each field that the user did not map, by name. If it `guesses`, the score is left open."""
        free, found = self.unmapped(columns), {}
        for name in (*self.required, *self.optional):
            if self.guesses and name == "score":
                continue
            could_be = [] if name in self.mapped else candidates(name, free)
            # No number rests on these unless they are compared, so of two, both stay in `meta`.
            if len(could_be) > 1 and name in ("output", "expected") and name not in self.required:
                continue
            if len(could_be) > 1:
                raise contested(table, name, could_be)
            if could_be:
                found[name] = could_be[0]
            elif name in self.required and not self.mapped.get(name) and not (self.guesses and name == "case_id"):
                raise EvalsqlError(self._no_column(table, name, [column.name for column in columns]))
        return found


def _formula_columns(text: str) -> tuple[Sequence[str], Sequence[str]]:
    """All that a formula names, and those of them that could be metrics."""
    from evalsql.metrics.formulas import parse

    named = parse(text).columns
    return named, () if "score" in named else parse(text, frozenset(named)).metrics


def checked_map(given: Mapping[str, str], fields: Iterable[str]) -> dict[str, Sequence[str]]:
    """--map, with its field names checked. An empty column switches a field off."""
    mapped: dict[str, Sequence[str]] = {}
    for name, column in given.items():
        if snake_case(name) not in fields:
            raise EvalsqlError(f"--map takes FIELD=COLUMN. {unknown('field', name, fields)}")
        mapped[snake_case(name)] = [column] if column else []
    return mapped


def _spellings(name: str) -> list[list[str]]:
    """The names that a field's column may have, best first."""
    if name not in FIELDS:
        return [[name]]
    synonyms, last_resorts = FIELDS[name].synonyms.split(), FIELDS[name].last_resorts.split()
    return [[name, *synonyms], last_resorts] if name in CONTESTED else [[name], synonyms, last_resorts]


def candidates(name: str, columns: Sequence[Column]) -> list[Column]:
    """The columns with the best of a field's names."""
    if name in ("arm", "dataset", "metric", "repeat"):
        columns = [column for column in columns if not column.is_nested]
    for is_partition in (False, True):
        for spellings in _spellings(name):
            wanted = set(map(squashed, spellings))
            found = [each for each in columns if each.is_partition == is_partition and squashed(each.name) in wanted]
            if found:
                return found
    return []


def contested(table: str, name: str, columns: Sequence[Column], *, may_be_metrics: bool = False) -> EvalsqlError:
    found = [column.name for column in columns]
    flags = " ".join(f"--score {shlex.quote(each)}" for each in found)
    advice = f"Choose with {map_flag(name, found[0])}{f', or read each as a metric with {flags}' * may_be_metrics}."
    return EvalsqlError(
        f"{table} has {len(found)} columns that could be {name}: {listing(found)}. "
        + (advice if len(set(found)) > 1 else "Rename one, then --map it.")
    )
