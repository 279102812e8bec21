"""Binding rendered SQL against the real schema, with no rows. DuckDB has the last word on what exists."""

from collections.abc import Callable, Mapping
from typing import Any

import duckdb
from sqlglot import exp

from evalsql.errors import EvalsqlError
from evalsql.query.compiling.choices import parsed
from evalsql.query.compiling.relations import Relation
from evalsql.query.engines.blaming import located
from evalsql.query.engines.engine import Engine, confine
from evalsql.query.files.query_files import QueryFileError
from evalsql.query.templates.bindings import Placeholders
from evalsql.query.templates.pivots import bindable
from evalsql.query.templates.statements import brief, word_line
from evalsql.sqltext import identifier
from evalsql.store.own_tables import Columns
from evalsql.workbench.branches import SAMPLE

GIVEN_TABLE = "given_table_of_unknown_columns"
NO_TABLE = "Table with name"
WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Copy)
# Any other error comes from computing with a made-up value.
FAULTS = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException, duckdb.PermissionException)


class NeedsData(EvalsqlError):
    """Only data could say whether the SQL binds."""


class Binder:
    """Stands in for the engine: it binds each step instead of running it, and refuses nothing."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, own_tables: Callable[[], Mapping[str, Columns]] = dict
    ) -> None:
        """`own_tables` is called only once a query names a table that is not ours."""
        self._own_tables: Callable[[], Mapping[str, Columns]] | None = own_tables
        self.placeholders = Placeholders()
        self._connection = connection
        self._columns: dict[Relation, list[str]] = {}
        connection.execute(f"create temp table {GIVEN_TABLE} (unknown varchar)")
        confine(connection)
        self.define = Engine(connection).define

    def materialize(self, relation: Relation) -> None:
        self.columns(relation)
        self._execute(relation, f"create temp table {relation.name} as from (", ") limit 0")

    def table(self, name: str, source: Any) -> str:
        return GIVEN_TABLE

    def columns(self, relation: Relation) -> list[str]:
        """What it reads is bound first, so that a fault is found in the file that has it."""
        if relation not in self._columns:
            for read in relation.reads:
                if not read.query.builtin:
                    self.columns(read)
            self._columns[relation] = [row[0] for row in self._execute(relation, "describe from (", ")")]
        return self._columns[relation]

    def stored_columns(self) -> list[str]:
        self._add_own_tables()
        names = self._connection.execute("select distinct column_name from duckdb_columns() where not internal")
        return [name for (name,) in names.fetchall()]

    def _execute(self, relation: Relation, before: str, after: str) -> list[tuple[Any, ...]]:
        for each in (*relation.inlined(), relation):
            self.define(each.functions)
        sql = bindable(before + relation.statement() + after, self.placeholders.values)
        try:
            used = {name for statement in duckdb.extract_statements(sql) for name in statement.named_parameters}
            if unbound := sorted(used - self.placeholders.values.keys()):
                problem = "Write a parameter as {{ name }} and declare it under [params], not as $name or ?."
                raise QueryFileError(relation.query.path, problem, word_line(relation.sql, f"${unbound[0]}", "?"))
            return self._connection.execute(sql, {name: self.placeholders.values[name] for name in used}).fetchall()
        except duckdb.Error as error:
            if NO_TABLE in str(error) and self._add_own_tables():
                return self._execute(relation, before, after)
            raise _fault(relation, error) from None

    def _add_own_tables(self) -> bool:
        find, self._own_tables = self._own_tables, None
        for name, columns in find().items() if find else ():
            listed = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
            self._connection.execute(f"create table {identifier(name)} ({listed})")
        return find is not None


def _fault(relation: Relation, error: duckdb.Error) -> Exception:
    path, message = relation.query.path, " ".join(brief(error).split())
    if write := next((node for node in parsed(relation.sql) if isinstance(node, WRITES)), None):
        problem = f"A query is one SELECT and cannot write, and this holds {write.key.upper()}."
        return QueryFileError(path, problem, word_line(relation.sql, write.key))
    if isinstance(error, duckdb.PermissionException):
        message = f"A query reads only the database and its parameters of type table. {message}"
    elif NO_TABLE in message and SAMPLE not in message:
        message += " A table of your own must be in the database, or be given to a test."
    elif SAMPLE in message or not isinstance(error, FAULTS):
        return NeedsData("it depends on a parameter's value")
    elif isinstance(error, duckdb.BinderException) and (reason := _open_columns(relation)):
        return NeedsData(reason)
    return located(relation, error, message)


def _open_columns(relation: Relation) -> str | None:
    """Why the columns here cannot be known without data, if they cannot."""
    if GIVEN_TABLE in relation.sql:
        return "its columns come from a table parameter"
    for node in parsed(relation.sql):
        if isinstance(node, exp.Pivot) and not node.args.get("unpivot"):
            pivoted = node.args.get("fields") or node.expressions
            if not all(isinstance(column, exp.In) and column.expressions for column in pivoted):
                return "its columns come from a PIVOT with no IN list"
    return next(filter(None, (_open_columns(read) for read in relation.reads if _may_be_open(read))), None)


def _may_be_open(relation: Relation) -> bool:
    return not relation.query.builtin or GIVEN_TABLE in relation.sql
