"""Stages the runs that harness readers give, so that they pass through the same steps as any table."""

from collections.abc import Callable, Iterable

from duckdb.sqltypes import DOUBLE, VARCHAR

from evalsql.readers import harnesses
from evalsql.readers.case_fields import NUMBERS, STORED
from evalsql.readers.files.finding import TABLE_SUFFIX, InputFile, expand
from evalsql.readers.harness_run import Harness, NoScores, Run
from evalsql.readers.harnesses import suites
from evalsql.readers.read_options import ReadOptions, is_template
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable
from evalsql.text import note

COLUMNS = [
    Column(name, name, DOUBLE if name in ("score", *NUMBERS) else VARCHAR, declared_json=name == "meta")
    for name in ("metric", *STORED)
]


def load(
    staging: Staging, files: list[InputFile], options: ReadOptions, pass_over: Callable[[InputFile, NoScores], None]
) -> list[InputFile]:
    """Stage what harnesses wrote, and give the files that may be ordinary tables. `files` may grow."""
    others = []
    harness_folders = set()
    read = []
    for file in files:
        if harness := harness_of(file, options):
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
                staging.loader(file, COLUMNS, keyed=True).add_rows(_origin(file, harness, run), run.rows)
        elif file.is_named or (TABLE_SUFFIX.search(file.name) and options.reader not in harnesses.NAMES):
            others.append(file)
    suites.arrange(read)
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
    if file.path is None or (options.reader not in harnesses.NAMES if options.reader else names_columns):
        return None
    # --reader is forced only on files that the user named: a folder holds the harness's settings and logs too.
    found = harnesses.find(file.path, options.reader if file.is_named else None)
    return found if found and options.reader in (None, found.name) else None


def notes(tables: Iterable[StagedTable]) -> list[str]:
    """What the harness readers noted, each once."""
    runs = (origin.run for table in tables for origin in table.origins if origin.run)
    return list(dict.fromkeys(message for run in runs for message in run.notes))


def _origin(file: InputFile, harness: Harness, run: Run) -> RowOrigin:
    return RowOrigin(file, harness.name, lambda row: f"score {row + 1} of '{run.arm}'", run)
