"""Which rows of each table belong with some arms, and say nothing of the others."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from evalsql.errors import listing, unknown
from evalsql.ingest.sql_files import statement
from evalsql.sharing.tables import TABLES
from evalsql.sqltext import identifier
from evalsql.store.own_tables import Columns, own_tables
from evalsql.text import counted, note

# The datasets, metrics or slices that only the other arms have.
OF_OTHERS = "(select {0} from store.results where {0} is not null except select in_{0} from _chosen_cases)"


def conditions(connection: DuckDBPyConnection, arms: Sequence[str]) -> dict[str, str]:
    """For our tables and the analyst's. With no arms, every row is kept."""
    own = own_tables(connection)
    if not arms:
        return dict.fromkeys([*TABLES, *own], "true")
    known = {arm for (arm,) in connection.execute("select arm from arms union select arm from _series").fetchall()}
    for arm in arms:
        if arm not in known:
            raise unknown("arm", arm, known)
    connection.execute("create temp table _chosen_arms as select distinct unnest(?::varchar[]) as arm", [list(arms)])
    connection.execute(statement("chosen_arms", "sharing"))
    left = connection.execute("select campaign from _chosen_campaigns where not is_kept order by 1").fetchall()
    if names := listing(name for (name,) in left):
        note(f"Campaigns that name other arms are left out, with their reads: {names}. Those arms would bring them.")
    kept = {name: table.chosen for name, table in TABLES.items()}
    return kept | {name: _of_own_table(connection, name, columns) for name, columns in own.items()}


def _of_own_table(connection: DuckDBPyConnection, name: str, columns: Columns) -> str:
    table, others = f"store.{identifier(name)}", "(from _other_arms)"
    parts = ["true"]
    for column, kind in columns.items():
        text = f"{identifier(column)}::varchar"
        if column.lower() == "arm":
            parts.append(f"(arm is null or {text} in (from _chosen_arms))")
        elif column.lower() == "case_id":
            parts.append(f"({text} is null or {text} in (select id from _chosen_cases))")
        elif column.lower() in ("dataset", "metric", "slice"):
            parts.append(f"({text} is null or {text} not in {OF_OTHERS.format(column.lower())})")
        elif kind == "VARCHAR":
            parts.append(f"({text} is null or {text} not in {others})")
        elif kind == "VARCHAR[]":
            parts.append(
                f"not coalesce(list_has_any({identifier(column)}, (select list(arm) from _other_arms)), false)"
            )
    condition = " and ".join(parts)
    [(left,)] = connection.execute(f"select count(*) from {table} where ({condition}) is not true").fetchall()
    if left:
        note(f"Of your table {name}, {counted(left, 'row')} about other arms or their cases stayed behind.")
    return condition
