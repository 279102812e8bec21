"""Running rendered queries on a DuckDB connection that can read its data and do nothing else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import duckdb

from evalsql.errors import EvalsqlError, listing
from evalsql.query.compiling.relations import Relation
from evalsql.query.engines.batches import batch_filters, little_memory
from evalsql.query.engines.blaming import UNBOUND, located
from evalsql.query.engines.optimisers import lightly_optimised
from evalsql.query.facts.lookups import stored_column
from evalsql.query.files.functions import Function
from evalsql.query.files.parameters import Parameter
from evalsql.query.files.query_files import QueryFileError
from evalsql.query.templates.bindings import Placeholders
from evalsql.query.templates.pivots import bindable
from evalsql.query.templates.statements import brief
from evalsql.sqltext import identifier
from evalsql.store.records import records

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


def confine(connection: duckdb.DuckDBPyConnection, files: Sequence[str] = ()) -> None:
    """From here on, nothing can be read but the database and these files, and only limits on work can change."""
    connection.execute("set allowed_paths = ?", [list(files)])
    connection.execute(
        "set autoinstall_known_extensions = false; set autoload_known_extensions = false;"
        "set python_enable_replacements = false; set enable_external_access = false;"
        "set allowed_configs = ['memory_limit', 'disabled_optimizers']; set lock_configuration = true"
    )


class Engine:
    # The catalog that holds the materialised steps, and what such a table is called in `create`.
    steps, step_table = "temp", "temp table"

    def __init__(self, connection: duckdb.DuckDBPyConnection, defined: set[Function] | None = None) -> None:
        """`defined` holds the functions that the connection has, and outlives the engine if the connection does."""
        self.connection = connection
        self.placeholders = Placeholders()
        # How many rows each of those tables has.
        self._materialized: dict[str, int] = {}
        # Each batch reads all of a file, where in the database it reads only its own rows.
        self.most_batches: int | None = None
        self._defined = set() if defined is None else defined
        self._rows: dict[Relation, list[dict[str, Any]]] = {}
        self._tables: dict[int, str] = {}
        self._known: dict[str, set[str]] = {}

    def define(self, functions: Iterable[Function]) -> None:
        """Functions are created when first called for, since most commands need few."""
        for function in functions:
            if function not in self._defined:
                if not function.builtin:
                    self._refuse_native(function)
                try:
                    self.connection.execute(function.statement)
                except (duckdb.BinderException, duckdb.CatalogException) as error:
                    raise QueryFileError(function.path, brief(error), function.line) from None
                self._defined.add(function)

    def _refuse_native(self, function: Function) -> None:
        """A macro would hide DuckDB's function of that name from the built-in queries too."""
        native = "from duckdb_functions() where internal and function_name = ?"
        if self.connection.execute(native, [function.name]).fetchall():
            raise QueryFileError(function.path, f"DuckDB has a function {function.name}. Rename yours.", function.line)

    def known_names(self, kind: str) -> set[str]:
        if kind not in self._known:
            self._known[kind] = {name for (name,) in self.fetch(f"select distinct name from ({KNOWN_NAMES[kind]})")}
        return self._known[kind]

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def load_table(self, parameter: Parameter, source: Any) -> None:
        """Make a temporary table of a table parameter's file, frame or own table. This must come before `confine`."""
        from evalsql.readers.lookup_tables import read_table

        name = self._tables[id(source)] = f"given_{parameter.name}"
        table, chosen = stored_column(self.connection, source) or ("", "")
        if chosen and parameter.columns != ("cost",):
            raise EvalsqlError(f"{parameter.flag} takes a whole table. Give {table}, with no column after it.")
        if table:
            self.connection.execute(f"create temp view {name} as from main.{identifier(table)}")
        else:
            read_table(self.connection, source, name)
        if table and parameter.columns == ("cost",):  # Its lookup says what it lacks.
            return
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
        [made] = self._execute(relation, f"create {self.step_table} {relation.name} as {self._statement(relation)}")
        self._materialized[relation.name] = made["Count"]

    def select(self, relation: Relation) -> duckdb.DuckDBPyRelation:
        """The relation's rows, not yet computed unless it was materialised."""
        if relation.query.materialize:
            return self.connection.table(relation.name)
        sql = self._statement(relation)
        with self._explained(relation):
            return self.connection.sql(sql, params=self._values_for(relation, sql) or None)

    def batches(self, relation: Relation) -> Iterator[duckdb.DuckDBPyRelation]:
        """The relation's rows, in the pieces that its `batches` step sets. Each lasts until the next is asked for."""
        reads = (read for each in (relation, *relation.inlined()) for read in each.reads)
        step = next((read.name for read in reads if read.query.name == relation.query.batches), None)
        conditions = batch_filters(self.connection, step, self.most_batches) if step else []
        if len(conditions) < 2:
            yield self.select(relation)
            return
        self._materialized["_batch"] = 0
        for condition in conditions:
            statement = self._statement(relation, f"{step} as (from {self.steps}.{step} where {condition})")
            sql = f"create or replace {self.step_table} _batch as {statement}"
            with explained(relation.query.path):
                try:
                    with little_memory(self.connection):
                        self.connection.execute(sql, self._values_for(relation, sql))
                except duckdb.OutOfMemoryException:  # The limit is an estimate, and must never be why a query fails.
                    self.connection.execute(sql, self._values_for(relation, sql))
            yield self.connection.table("_batch")

    def ad_hoc(self, sql: str, functions: Sequence[Function] = ()) -> duckdb.DuckDBPyRelation:
        self.define(functions)
        return self.connection.sql(sql, params=self.placeholders.values or None)

    def rows(self, relation: Relation) -> list[dict[str, Any]]:
        """All rows of a small relation, computed once."""
        if relation not in self._rows and relation.query.batches:
            with explained(relation.query.path):
                pieces = ((piece.columns, piece.fetchall()) for piece in self.batches(relation))
                self._rows[relation] = [dict(zip(names, row, strict=True)) for names, rows in pieces for row in rows]
        if relation not in self._rows:
            is_table = relation.query.materialize
            self._rows[relation] = (
                self._execute(relation, f"from {relation.name}") if is_table else self._selected(relation)
            )
        return self._rows[relation]

    def _selected(self, relation: Relation) -> list[dict[str, Any]]:
        return self._execute(relation, self._statement(relation))

    def _statement(self, relation: Relation, *first: str) -> str:
        """The SELECT that gives the relation's rows on this connection."""
        for each in (*relation.inlined(), relation):
            self.define(each.functions)
        statement = relation.statement(*first)
        return statement if relation.is_builtin else bindable(statement, self.placeholders.values)

    @contextmanager
    def _explained(self, relation: Relation) -> Iterator[None]:
        """An analyst's query that does not bind is blamed by its line, which DuckDB gives only to `execute`."""
        with explained(relation.query.path):
            try:
                yield
            except UNBOUND:
                sql = f"describe from ({Engine._statement(self, relation)})"
                try:
                    if not relation.is_builtin:
                        self.connection.execute(sql, self._values_for(relation, sql))
                except UNBOUND as error:
                    raise located(relation, error) from None
                raise

    def _execute(self, relation: Relation, sql: str) -> list[dict[str, Any]]:
        is_small = relation.reads_sums and not sql.startswith("from")
        with self._explained(relation), lightly_optimised(self.connection) if is_small else nullcontext():
            return records(self.connection, sql, self._values_for(relation, sql))

    def _values_for(self, relation: Relation, sql: str) -> dict[str, Any]:
        """DuckDB refuses a value that the statement does not use."""
        if relation.is_builtin:
            used = set(re.findall(r"\$(\w+)", sql))
        else:
            # An analyst may have commented a placeholder out, which only the parser can tell.
            used = {
                name for statement in self.connection.extract_statements(sql) for name in statement.named_parameters
            }
        return {name: value for name, value in self.placeholders.values.items() if name in used}
