"""evalsql.toml: what a project sets once instead of on every command."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.metrics.fields import FIELDS, checked
from evalsql.query.files.query_files import blamed_on, parse_header, read_source
from evalsql.query.templates.cache import remembered
from evalsql.readers.read_options import ProjectReading, ReadOptions, checked_compute

NAME = "evalsql.toml"
KEYS = {
    "database": str,
    "queries": list,
    "replace": list,
    **dict.fromkeys(("read", "defaults", "metrics", "gate"), dict),
}
TEXT, NAMES, TABLE = "text in quotes", "a list of names", 'a table, such as { NAME = "..." }'
READ_KEYS = {
    **dict.fromkeys(("arm", "dataset", "reader", "encoding", "positive", "rows", "duplicates"), TEXT),
    **dict.fromkeys(("score", "compute", "arm_columns", "knobs"), NAMES),
    **dict.fromkeys(("map", "contract"), TABLE),
    "exact_match": "true or false",
}


@dataclass(frozen=True)
class Policy:
    """What one gate applies, besides its parameters."""

    # Metric to its own rules and options.
    by_metric: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_suite: bool = False
    has_baseline: bool = True
    # A metric that has no rule gets no_regression.
    has_default: bool = False
    # Some metrics or datasets are left out on purpose.
    is_narrowed: bool = False

    def mentions(self, rule: str) -> bool:
        return any(rule in own for own in self.by_metric.values())

    def with_own(self, values: dict[str, Any]) -> dict[str, Any]:
        """These values, over the rules and options of the metric that they name."""
        return {**self.by_metric.get(values.get("metric") or "", {}), **values}


@dataclass(frozen=True)
class Project:
    path: Path = Path(NAME)
    database: Path | None = None
    queries: tuple[Path, ...] = ()
    # The built-in queries, steps and functions that the project's own files stand in for, wherever they are read.
    replace: frozenset[str] = frozenset()
    defaults: dict[str, Any] = field(default_factory=dict)
    # Metric to the fields that define it.
    metrics: dict[str, dict[str, str]] = field(default_factory=dict)
    read: dict[str, Any] = field(default_factory=dict)
    # Rule to value, for every metric; and metric to a dict of its own rules.
    gate: dict[str, Any] = field(default_factory=dict)
    policy: Policy = field(default_factory=Policy)

    def reading(self, flags: ReadOptions) -> ReadOptions:
        return flags.settled(ProjectReading(self.path, self.read, self.metrics))

    def refuse_unknown_rules(self, parameters: Iterable[str]) -> None:
        """`parameters` are those of the query `gate`."""
        known = {*parameters, *FIELDS} - {"baseline", "candidate"}
        for name, own in self.gate.items():
            for key in own if isinstance(own, dict) else [name]:
                if key not in known:
                    raise unknown(f"rule of [gate{f'.{name}' * isinstance(own, dict)}] called", key, known)


def nearest_file() -> Path | None:
    """The project file at or above the working folder."""
    # Relative paths, since they show in messages and pages.
    paths = (Path(*[".."] * depth, NAME) for depth in range(len(Path.cwd().parts)))
    return next(filter(Path.is_file, paths), None)


def find_project() -> Project:
    """Without a project file, nothing is set."""
    path = nearest_file()
    if path is None:
        return Project()
    with blamed_on(path):
        source = read_source(path)
        settings = remembered(f"project\n{source}", lambda: _settings(source))
        queries = tuple(path.parent / str(folder) for folder in settings.get("queries", ()))
        for folder in queries:
            if not folder.is_dir():
                raise EvalsqlError(f"There is no query folder {folder}. Correct `queries`.")
    return Project(
        path,
        database=path.parent / Path(settings["database"]).expanduser() if "database" in settings else None,
        queries=queries if "queries" in settings else (path.parent / "queries",),
        replace=frozenset(map(str, settings.get("replace", ()))),
        defaults=_underscored(settings.get("defaults", {})),
        read=settings["read"],
        gate=settings["gate"],
        metrics=settings["metrics"],
    )


def policy_settings(document: dict[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, str]]]:
    """A policy's rules and metrics. It is laid out like a project file, or is only what would stand under [gate]."""
    has_tables = {key for key in ("gate", "metrics") if isinstance(document.get(key), dict)}
    if "gate" not in has_tables:
        document = {"gate": {key: each for key, each in document.items() if key not in has_tables}} | {
            key: document[key] for key in has_tables
        }
    for key in document.keys() - KEYS.keys():
        raise EvalsqlError(f"{key} stands outside [gate]. Move it there.")
    return _gate(document["gate"]), {name: _metric(name, own) for name, own in document.get("metrics", {}).items()}


def _settings(source: str) -> dict[str, Any]:
    settings = parse_header(source, KEYS)
    for key in ("queries", "replace"):
        if not all(isinstance(item, str) for item in settings.get(key, ())):
            raise EvalsqlError(f"{key} is {NAMES}, each in quotes.")
    return settings | {
        "read": {key: _reading(key, value) for key, value in _underscored(settings.get("read", {})).items()},
        "metrics": {name: _metric(name, own) for name, own in settings.get("metrics", {}).items()},
        "gate": _gate(settings.get("gate", {})),
    }


def _underscored(table: dict[str, Any]) -> dict[str, Any]:
    """A key may be spelled as its flag is."""
    return {key.replace("-", "_"): value for key, value in table.items()}


def _reading(key: str, value: Any) -> Any:
    if key not in READ_KEYS:
        hint = f" Declare it for a metric: [metrics.NAME], then {key} = ..." if key in FIELDS else ""
        raise EvalsqlError(f"{unknown('key of [read] called', key, READ_KEYS)}{hint}")
    kind = READ_KEYS[key]
    if kind == TEXT and (isinstance(value, str) or (key == "positive" and isinstance(value, int | float))):
        return str(value)
    names = value if isinstance(value, list) else [value]
    if kind == NAMES and all(isinstance(name, str) for name in names):
        return checked_compute(names) if key == "compute" else names
    if kind == TABLE and isinstance(value, dict):
        return dict(_dotted(value))
    if key == "exact_match" and isinstance(value, bool):
        return value
    raise EvalsqlError(f"In [read], {key} is {kind}, not {value!r}.")


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML takes control.judge = "x" for a table within a table."""
    for key, value in table.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, str(value))]


def _gate(table: dict[str, Any]) -> dict[str, Any]:
    by_metric = {name: _underscored(own) for name, own in table.items() if isinstance(own, dict)}
    for name, own in by_metric.items():
        _refuse_nesting("gate", name, own)
    return _underscored({key: value for key, value in table.items() if key not in by_metric}) | by_metric


def _refuse_nesting(section: str, name: str, table: dict[str, Any]) -> None:
    for key, value in table.items():
        if isinstance(value, dict):
            raise EvalsqlError(f'A name with a dot in it needs quotes: write [{section}."{name}.{key}"].')


def _metric(name: str, declared: object) -> dict[str, str]:
    if not isinstance(declared, dict):
        raise EvalsqlError(f'Define a metric in a table of its own: [metrics.NAME], then {name} = "...".')
    _refuse_nesting("metrics", name, declared)
    if "formula" in declared and "aggregate" in declared:
        raise EvalsqlError(f"[metrics.{name}] has both a formula and an aggregate. Keep one.")
    try:
        return {key: checked(key, value) for key, value in declared.items()}
    except EvalsqlError as error:
        raise EvalsqlError(f"In [metrics.{name}]: {error}") from None
