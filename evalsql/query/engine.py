"""Running rendered queries on a DuckDB connection that can read its data and do nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError, listing, spelling_hint, unknown
from evalsql.query.bindings import Placeholders
from evalsql.query.parameters import Parameter
from evalsql.query.relations import Relation
from evalsql.query.statements import brief
from evalsql.store.records import records
from evalsql.text import note

# Where each kind of name is listed. Tokens, latency and cost can be named wherever a metric can.
KNOWN_NAMES = {
    "arm": "select arm as name from _series",
    "dataset": "select dataset as name from _series",
    "metric": "select unnest(list_append(usage, metric)) as name from _series",
    "slice": "select slice as name from results where slice is not null",
}


@contextmanager
def explained(subject: object) -> Iterator[None]:
    """Turn DuckDB's errors into ours."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.PermissionException as error:
        raise EvalsqlError(
            f"{subject}: a query can read only the database and the files given to it, with --from or as a "
            f"parameter of type table. {brief(error)}"
        ) from None
    except duckdb.Error as error:
        raise EvalsqlError(f"{subject}: {brief(error)}") from None


class Engine:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.placeholders = Placeholders()
        self._rows: dict[Relation, list[dict[str, Any]]] = {}
        self._tables: dict[int, str] = {}
        self._noted: set[str] = set()

    def confine(self, files: Sequence[str]) -> None:
        """From here on, nothing can be read but the database and these files, and no setting can change."""
        self.connection.execute("set allowed_paths = ?", [list(files)])
        self.connection.execute(
            "set autoinstall_known_extensions = false; set autoload_known_extensions = false;"
            "set python_enable_replacements = false; set enable_external_access = false; set lock_configuration = true"
        )

    def check_names(self, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> None:
        """Refuse a value that should name an arm, dataset, metric or slice and does not."""
        for name, value in values.items():
            if (kind := parameters[name].names) and value is not None:
                known = self.known_names(kind)
                for item in value if isinstance(value, tuple) else [value]:
                    if item not in known:
                        raise unknown(kind, item, known)

    def known_names(self, kind: str) -> set[str]:
        return {name for (name,) in self.ad_hoc(f"select distinct name from ({KNOWN_NAMES[kind]})").fetchall()}

    def load_table(self, parameter: Parameter, source: Any) -> None:
        """Read a table parameter's file into a temporary table. This must come before `confine`."""
        from evalsql.readers import read_table

        name = self._tables[id(source)] = f"given_{parameter.name}"
        read_table(self.connection, source, name)
        columns = self.connection.table(name).columns
        if lacking := [column for column in parameter.columns if column not in columns]:
            raise EvalsqlError(
                f"The table given to {parameter.flag} has no column {listing(lacking)}; "
                f"its columns are {listing(columns)}. Correct its header."
            )

    def table(self, name: str, source: Any) -> str:
        if id(source) not in self._tables:
            raise EvalsqlError(f"A table such as {name} comes from the user; ref() cannot name a file.")
        return self._tables[id(source)]

    def materialize(self, relation: Relation) -> None:
        self._execute(relation, f"create temp table {relation.name} as {self._statement(relation)}")

    def select(self, relation: Relation) -> duckdb.DuckDBPyRelation:
        """The relation's rows, not yet computed unless it was materialised."""
        if relation.query.materialize:
            return self.connection.table(relation.name)
        sql = self._statement(relation)
        with explained(relation.query.path):
            return self.connection.sql(sql, params=self._values_for(relation, sql) or None)

    def ad_hoc(self, sql: str) -> duckdb.DuckDBPyRelation:
        return self.connection.sql(sql)

    def rows(self, relation: Relation) -> list[dict[str, Any]]:
        """All rows of a small relation, computed once."""
        if relation not in self._rows:
            sql = f"from {relation.name}" if relation.query.materialize else self._statement(relation)
            self._rows[relation] = self._execute(relation, sql)
        return self._rows[relation]

    def first_row(self, relation: Relation) -> Mapping[str, Any]:
        return next(iter(self.rows(relation)), {})

    def enforce(self, guard: Relation) -> None:
        """A guard's rows each hold a `refusal`, which stops the run, or a `note` for the user."""
        rows = self.rows(guard)
        if refusals := [_refusal(row) for row in rows if row.get("refusal")]:
            raise EvalsqlError("\n".join(refusals))
        for row in rows:
            if row.get("note") and row["note"] not in self._noted:
                self._noted.add(row["note"])
                note(row["note"])

    def _statement(self, relation: Relation) -> str:
        """The SELECT that gives the relation's rows on this connection."""
        return relation.statement()

    def _execute(self, relation: Relation, sql: str) -> list[dict[str, Any]]:
        with explained(relation.query.path):
            return records(self.connection, sql, self._values_for(relation, sql))

    def _values_for(self, relation: Relation, sql: str) -> dict[str, Any]:
        """DuckDB refuses a value that the statement does not use."""
        if all(part.query.builtin for part in (relation, *relation.inlined())):
            used = set(re.findall(r"\$(\w+)", sql))
        else:
            # An analyst may have commented a placeholder out, which only the parser can tell.
            used = {
                name for statement in self.connection.extract_statements(sql) for name in statement.named_parameters
            }
        return {name: value for name, value in self.placeholders.values.items() if name in used}


def _refusal(row: Mapping[str, Any]) -> str:
    if row.get("mistyped") is None:
        return str(row["refusal"])
    return f"{row['refusal']} {spelling_hint(row['mistyped'], filter(None, row['known'] or ()))}"
