"""How to read result files. `ingest`, `--from` and paths share these."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown

COMPUTED = ("f1", "precision", "recall", "mcc", "macro_f1", "wer", "bleu", "chrf")
DUPLICATES = ("refuse", "repeats", "last")
# The options whose values may have commas between them.
LISTS = ("arm_columns", "knobs")
# In a name, {model} stands for a column, and a doubled brace for itself.
TEMPLATE_PART = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


@dataclass(frozen=True)
class ProjectReading:
    """What a project file says about reading."""

    path: Path = Path()
    # The options in its [read].
    options: Mapping[str, Any] = field(default_factory=dict)
    # Metric to the fields that define it.
    metrics: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class ReadOptions:
    arm: str | None = None
    dataset: str | None = None
    # Field to column; a dotted path reaches into structs and JSON.
    map: Mapping[str, str] = field(default_factory=dict)
    # Columns of a wide file, one metric each.
    score: Sequence[str] = ()
    exact_match: bool = False
    compute: Sequence[str] = ()
    positive: str | None = None
    reader: str | None = None
    encoding: str | None = None
    contract: Mapping[str, str] = field(default_factory=dict)
    # When the run started, and its commit.
    at: str | None = None
    commit: str | None = None
    # The path to the rows in a JSON document.
    rows: str | None = None
    # Columns of a wide file, one arm each.
    arm_columns: Sequence[str] = ()
    knobs: Sequence[str] = ()
    duplicates: str | None = None
    # The arms that a query names, which may turn out to be columns.
    arms_asked_for: Sequence[str] = field(default=(), compare=False)
    # A field that defines metrics, to its value for each. Under None, for all.
    declared: Mapping[str, Mapping[str | None, str]] = field(default_factory=dict)
    # Flags that are a query's parameters too. They count only if files are read.
    shared: Mapping[str, Any] = field(default_factory=dict, compare=False)
    # Once settled: the project, with those of its options that no flag overrode.
    project: ProjectReading = field(default_factory=ProjectReading, compare=False)

    def __post_init__(self) -> None:
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise EvalsqlError(
                f"There is no encoding called '{self.encoding}'. Give one of Python's names, such as utf-8, cp1252 "
                "(Western), cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese) or gb18030 (Chinese)."
            ) from None

    def settled(self, project: ProjectReading) -> "ReadOptions":
        """The options by which files are read: these, then the project's."""
        flags = {
            name: getattr(self, name)
            for name in ("arm", "dataset", "positive", "reader", "encoding", "rows", "duplicates")
        }
        flags |= {name: getattr(self, name) or None for name in ("score", "exact_match", "compute")}
        flags |= {name: getattr(self, name) or None for name in LISTS}
        if self.shared.get("positive") is not None:
            flags["positive"] = str(self.shared["positive"])
        if set(named := str(self.shared.get("compute")).split(",")) <= set(COMPUTED):
            flags["compute"] = named
        given = {name: value for name, value in flags.items() if value is not None}
        # A flag also overrides the project's other ways to say the same thing.
        overridden = {*given, *{"arm", "dataset"}.intersection(self.map)}
        if overridden & {"score", "exact_match"} or "score" in self.map:
            overridden |= {"score", "exact_match"}
        own = {name: value for name, value in project.options.items() if name not in overridden}
        if is_sql(own.get("reader")) or is_toml(own.get("reader")):
            own["reader"] = str(project.path.parent / own["reader"])
        mapped = {name: column for name, column in own.get("map", {}).items() if name not in overridden}
        merged = {"map": {**mapped, **self.map}, "contract": {**own.get("contract", {}), **self.contract}}
        chosen: dict[str, Any] = own | given | merged
        options = replace(self, **chosen, project=replace(project, options=own))
        if self.positive is not None and not any(options.compute):
            raise EvalsqlError(
                "--positive names the class for --compute f1, precision, recall or mcc. Add one of those."
            )
        if options.duplicates not in (None, *DUPLICATES):
            raise unknown("choice of --duplicates called", str(options.duplicates), DUPLICATES)
        names = {name: getattr(options, name) for name in ("arm", "dataset")}
        templates = {name: text for name, text in names.items() if text and is_template(text)}
        unnamed: dict[str, Any] = dict.fromkeys(templates)
        unnamed |= {name: _split(getattr(options, name)) for name in LISTS}
        return replace(
            options,
            **unnamed,
            map={**options.map, **templates},
            score=tuple(filter(None, options.score)),
            compute=checked_compute(options.compute),
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """An error may come of an option that the user did not type, so it says which those are."""
        try:
            yield
        except EvalsqlError as error:
            if not (names := ", ".join(self.project.options)):
                raise
            raise EvalsqlError(f"{error} ([read] in {self.project.path} sets {names}; flags override it.)") from None


def is_toml(reader: str | None) -> bool:
    return str(reader).lower().endswith(".toml")


def is_sql(reader: str | None) -> bool:
    return str(reader).lower().endswith(".sql")


def _split(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (name.strip() for item in given for name in str(item).split(",")))))


def is_template(text: str) -> bool:
    return bool(template_parts(text)) or "{{" in text


def template_parts(text: str) -> list[str]:
    return [part[1] for part in TEMPLATE_PART.finditer(text) if part[1]]


def checked_compute(given: Sequence[str]) -> tuple[str, ...]:
    names = (name.strip().lower().replace("-", "_") for item in given for name in str(item).split(","))
    wanted = tuple(dict.fromkeys(filter(None, names)))
    for name in wanted:
        if name not in COMPUTED:
            raise unknown("metric to compute called", name, COMPUTED)
    return wanted


def map_flag(field: str, column: str) -> str:
    """The option as advice gives it, ready to paste."""
    return f"--map {shlex.quote(f'{field}={column}')}"
