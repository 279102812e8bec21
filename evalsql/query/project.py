"""evalsql.toml: what a project sets once instead of on every command."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.metrics.fields import checked
from evalsql.query.cache import remembered
from evalsql.query.files import blamed_on, parse_header, read_source

NAME = "evalsql.toml"
KEYS = {"database": str, "queries": list, "replace": list, "defaults": dict, "metrics": dict}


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


def find_project() -> Project:
    """The nearest project file at or above the working folder. Without one, nothing is set."""
    # Relative paths, since they show in messages and pages.
    paths = (Path(*[".."] * depth, NAME) for depth in range(len(Path.cwd().parts)))
    path = next(filter(Path.is_file, paths), None)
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
        defaults={name.replace("-", "_"): value for name, value in settings.get("defaults", {}).items()},
        metrics=settings["metrics"],
    )


def _settings(source: str) -> dict[str, Any]:
    settings = parse_header(source, KEYS)
    return settings | {"metrics": {name: _metric(name, own) for name, own in settings.get("metrics", {}).items()}}


def _metric(name: str, declared: object) -> dict[str, str]:
    if not isinstance(declared, dict):
        raise EvalsqlError(f'Define a metric in a table of its own: [metrics.NAME], then {name} = "...".')
    if "formula" in declared and "aggregate" in declared:
        raise EvalsqlError(f"[metrics.{name}] has both a formula and an aggregate. Keep one.")
    try:
        return {key: checked(key, value) for key, value in declared.items()}
    except EvalsqlError as error:
        raise EvalsqlError(f"In [metrics.{name}]: {error}") from None
