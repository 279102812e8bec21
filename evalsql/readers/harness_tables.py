"""Stages the runs that harness readers give, so that they pass through the same steps as any table."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from duckdb.sqltypes import DOUBLE, VARCHAR

from evalsql.readers import registry
from evalsql.readers.case_fields import NUMBERS, STORED
from evalsql.readers.files.finding import TABLE_SUFFIX, InputFile, expand
from evalsql.readers.harness_run import Harness, LastResort, NoScores, Row, Run
from evalsql.readers.harnesses import suites
from evalsql.readers.read_options import ReadOptions, is_template
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable
from evalsql.text import counted, note

COLUMNS = [
    Column(name, name, DOUBLE if name in ("score", *NUMBERS) else VARCHAR, declared_json=name == "meta")
    for name in ("metric", *STORED)
]


def load(
    staging: Staging,
    files: list[InputFile],
    options: ReadOptions,
    pass_over: Callable[[InputFile, NoScores], None],
    *,
    takes_last_resorts: bool = False,
) -> list[InputFile]:
    """Stage what harnesses wrote, and give the files that may be ordinary tables. `files` may grow."""
    others = []
    harness_folders = set()
    read = []
    for file in files:
        if harness := harness_of(file, options):
            if harness.is_last_resort and not (file.is_named or options.reader or takes_last_resorts):
                pass_over(file, LastResort(f"{file.name} lies among other results. To read it, name it."))
                continue
            if harness.kind == "harness":
                harness_folders.add(file.on_disk.parent)
            try:
                runs = harness.read(file.on_disk)
            except NoScores as reason:
                runs = []
                if file.is_named and reason.instead:
                    known = {each.path.resolve() for each in files if each.path}
                    files += expand([path for path in reason.instead if path.resolve() not in known], staging.scratch)
                else:
                    pass_over(file, reason)
            for run in runs:
                if run.successor and any(each.on_disk.resolve() == run.successor.resolve() for each in files):
                    note(f"Passed over {file.name}: {run.successor.name} takes its place.")
                    continue
                read.append(run)
                if run.place and file.is_stream:
                    run.arm = file.stem
                if harness.kind != "harness" and options.duplicates in ("repeats", "last"):
                    _settle(run, options.duplicates)
                staging.loader(file, COLUMNS, keyed=True).add_rows(_origin(file, harness, run), run.rows)
        elif file.is_named or (TABLE_SUFFIX.search(file.name) and not registry.is_reader(options.reader)):
            others.append(file)
    suites.arrange(read)
    if logs := {path for run in read for path in run.companions}:
        others = [file for file in others if file.is_named or not _is_among(file.on_disk.resolve(), logs)]
    # What lies beside a harness's logs is its settings and totals.
    beside = dict.fromkeys(file for file in others if not file.is_named and file.on_disk.parent in harness_folders)
    for file in beside:
        pass_over(file, NoScores(f"{file.name} is not one of the harness's files. To read it, name it."))
    return [file for file in others if file not in beside]


def harness_of(file: InputFile, options: ReadOptions) -> Harness | None:
    # Naming columns means an ordinary table, unless they are all keys of a harness's `meta`.
    paths = [path for name, path in options.map.items() if name not in ("arm", "dataset") or not is_template(path)]
    names_columns = options.score or options.exact_match or not all(path.startswith("meta.") for path in paths)
    names_columns = names_columns or options.rows or options.arm_columns or options.knobs
    if file.path is None or (options.reader and not registry.is_reader(options.reader)):
        return None
    # --reader is forced only on files that the user named: a folder holds the harness's settings and logs too.
    if options.reader and file.is_named:
        return registry.named(options.reader, file.path)
    found = registry.recognised(file.path, options.reader)
    return found if found and (options.reader or found.insists or not names_columns) else None


def _settle(run: Run, choice: str) -> None:
    """Applies --duplicates, since some tools append a second run to the file of the first."""
    rows = list(run.rows)
    copies: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        copies[row["metric"], row["case_id"], row.get("repeat") or 0].append(row)
    if choice == "last":
        run.rows = [own[-1] for own in copies.values()]
    else:
        numbered = 1 + max((row.get("repeat") or 0 for row in rows), default=0)
        later = ((row, earlier * numbered) for own in copies.values() for earlier, row in enumerate(own))
        run.rows = [row | {"repeat": (row.get("repeat") or 0) + more} for row, more in later]
    if extra := len(rows) - len(copies):
        run.notes.append(f"'{run.arm}' has {counted(extra, 'row')} with another's key (--duplicates {choice}).")


def _is_among(path: Path, places: set[Path]) -> bool:
    return path in places or not places.isdisjoint(path.parents)


def notes(tables: Iterable[StagedTable]) -> list[str]:
    """What the harness readers noted, each once."""
    runs = (origin.run for table in tables for origin in table.origins if origin.run)
    return list(dict.fromkeys(message for run in runs for message in run.notes))


def _origin(file: InputFile, harness: Harness, run: Run) -> RowOrigin:
    return RowOrigin(file, harness.name, lambda row: f"score {row + 1} of '{run.arm}'", run)
