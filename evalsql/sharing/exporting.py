"""`export`: a fresh copy of the database, or of some arms, which appears whole or not at all."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from evalsql import store
from evalsql.errors import EvalsqlError, listing
from evalsql.output.saving import EXTENSIONS
from evalsql.resources import MANIFEST
from evalsql.sharing import chosen_arms, folders
from evalsql.sqltext import identifier, literal
from evalsql.store import rewriting, schema
from evalsql.store.database_files import STORAGE_VERSION
from evalsql.store.exports import is_database
from evalsql.store.opening import DAMAGED
from evalsql.text import counted, note, one_line

DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db")
NOT_TABLES = """
    select if(table_schema = 'main', '', table_schema || '.') || table_name
    from information_schema.tables
    where table_catalog = 'store' and (table_schema <> 'main' or table_type = 'VIEW' and table_name not in ?)
    order by 1
"""


@dataclass(frozen=True)
class Exported:
    path: Path
    arms: list[str]
    rows: int
    # What else went: the analyst's tables, and how many ledger entries and notes.
    tables: list[str]
    entries: int
    notes: int

    def __str__(self) -> str:
        others = [f"{self.entries:,} ledger {'entry' if self.entries == 1 else 'entries'}"] * bool(self.entries)
        others += [counted(self.notes, "note")] * bool(self.notes) + [f"your table {name}" for name in self.tables]
        held = ", ".join([counted(len(self.arms), "arm"), counted(self.rows, "row"), *others])
        return one_line(f"Wrote {self.path}: {held}.")


def export(database: Path, target: Path, arms: Sequence[str], *, replace: bool = False) -> Exported:
    is_file = target.suffix.lower() in DATABASE_SUFFIXES
    _check_target(database, target, is_file, replace)
    with store.reading(database) as connection:
        kept = chosen_arms.conditions(connection, arms)
        try:
            with tempfile.TemporaryDirectory(prefix=".evalsql-", dir=target.resolve().parent) as folder:
                draft = Path(folder, "draft.duckdb" if is_file else "draft")
                (_write_database if is_file else folders.write)(connection, draft, kept)
                if target.is_dir():
                    target.resolve().replace(Path(folder, "old"))
                draft.replace(target.resolve())
        except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            if DAMAGED.search(str(error)):
                raise
            reason = getattr(error, "strerror", None) or str(error).splitlines()[0]
            raise EvalsqlError(f"Cannot write {target}: {reason}. Check the free space and the permissions.") from None
        return _receipt(connection, target, kept)


def _check_target(database: Path, target: Path, is_file: bool, replace: bool) -> None:
    if not is_file and target.suffix.lower() in EXTENSIONS and not target.is_dir():
        raise EvalsqlError(
            f"An export is a .duckdb file or a folder, not {target.name}. For the rows alone, without what defines "
            f"their metrics, use `evalsql sql 'from results' -o FILE{target.suffix}`."
        )
    if not target.resolve().parent.is_dir():
        raise EvalsqlError(f"There is no folder {target.parent} to hold {target.name}. Create it first.")
    if not is_file and Path.cwd().is_relative_to(target.resolve()):
        raise EvalsqlError(f"{target} holds the working folder. Name a new folder for the export.")
    if is_file and store.log_path(target).exists():
        raise EvalsqlError(f"{store.log_path(target)} shows that a database is in use there. Choose another name.")
    if not target.exists() or (not is_file and target.is_dir() and not any(target.iterdir())):
        return
    if database.exists() and target.samefile(database):
        raise EvalsqlError(f"{target} is the database itself. Choose another name.")
    is_earlier = is_database(target) if is_file else (target / MANIFEST).is_file()
    if not is_earlier or (not is_file and {each.name for each in target.iterdir()} - folders.listed_files(target)):
        raise EvalsqlError(f"{target} exists, and holds something else than an export. Choose another name.")
    if not replace:
        raise EvalsqlError(f"{target} exists. Choose another name or, to lose all that it holds, add --replace.")


def _write_database(connection: DuckDBPyConnection, draft: Path, kept: Mapping[str, str]) -> None:
    connection.execute(f"attach {literal(str(draft))} as draft (storage_version '{STORAGE_VERSION}'); use draft; begin")
    schema.define(connection, comments=True)
    connection.execute("commit; use store; detach draft")
    script = [
        ("insert into draft.{0} by name" if name in schema.names() else "create table draft.{0} as").format(
            identifier(name)
        )
        + f" from store.{identifier(name)} where {condition}"
        for name, condition in kept.items()
        if name != "_results"
    ]
    rewriting.fill(connection, draft, STORAGE_VERSION, script, kept["_series"])


def _receipt(connection: DuckDBPyConnection, target: Path, kept: Mapping[str, str]) -> Exported:
    def found(what: str, table: str) -> list[tuple[int]]:
        return connection.execute(f"select {what} from {table} where {kept[table]} order by 1").fetchall()

    if others := connection.execute(NOT_TABLES, [list(schema.names())]).fetchall():
        note(f"Views, and tables in other schemas, are not exported: {listing(name for (name,) in others)}.")
    if found("1", "_withheld_knobs") or found("1", "_withheld_contracts"):
        note(
            "The export holds harness settings that an earlier evalsql stored and that reports withhold, since they "
            "may be secrets. To clear them, `evalsql rm` those arms and ingest their files again."
        )
    return Exported(
        target,
        arms=[str(arm) for (arm,) in found("arm", "arms")],
        rows=found("coalesce(sum(row_count), 0)", "_series")[0][0],
        tables=[name for name in kept if name not in schema.names()],
        entries=found("count(*)", "_ledger")[0][0],
        notes=found("count(*)", "case_notes")[0][0],
    )
