"""Records what describes incoming results: their contracts, and their arms' configuration and runs."""

import json
import re
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, unknown
from evalsql.ingest.series import Incoming, describe
from evalsql.ingest.statements import statement
from evalsql.readers.staging import create_table

CONTRACT_FIELDS = ("schema_version", "definition", "unit", "aggregation", "direction", "control.NAME")
DERIVED_FIELDS = ("population", "rows", "metric", "value")
DIRECTIONS = ("higher", "lower")
DECLARED_TYPES = {"series_key": "integer", "task": "varchar", "field": "varchar", "value": "varchar"}
RUN_TYPES = dict.fromkeys(("arm", "dataset", "task", "run_id"), "varchar")
ARM_TYPES = {
    **dict.fromkeys(("arm", "sweep", "note", "run_id"), "varchar"),
    **dict.fromkeys(("cost_per_1k", "latency_ms"), "double"),
    "config": "json",
}
# A task declares a field once, and a series has one direction.
CONFLICTS = """
    select series_key, field, min(value), max(value)
    from (from _declared union all from _task_contracts where series_key in (select series_key from _keys))
    group by series_key, field, case when field <> 'direction' then task end
    having min(value) <> max(value)
    order by all
    limit 1
"""


def checked_contract(given: Mapping[str, Any]) -> dict[str, str]:
    contract = {}
    for key, value in given.items():
        if key in DERIVED_FIELDS:
            raise EvalsqlError(f"A contract's {key} is derived from the arm's cases. Leave --contract {key}=... out.")
        if key not in CONTRACT_FIELDS and not re.fullmatch(r"control\..+", key):
            raise unknown("contract field", key, CONTRACT_FIELDS)
        contract[key] = str(value).strip()
        if not contract[key]:
            raise EvalsqlError(f"--contract {key}= has no value. Give one, or leave it out.")
    if contract.get("direction", "higher") not in DIRECTIONS:
        raise EvalsqlError(f"A direction is 'higher' or 'lower', not '{contract['direction']}'. Say which is better.")
    return contract


def record_contracts(incoming: Incoming, contract: Mapping[str, str]) -> None:
    """What the user declares wins over what the harness says. A stored field changes only through --replace."""
    declared = []
    for group in incoming.groups:
        stated = group.origin.run.contracts.get(group.names.metric, {}) if group.origin.run else {}
        for field, value in {**stated, **contract}.items():
            declared.append({"series_key": group.series_key, "task": group.task, "field": field, "value": value})
    if not declared and not incoming.stored_keys:
        return
    create_table(incoming.connection, "_declared", DECLARED_TYPES, declared)
    for key, field, one, other in incoming.fetch(CONFLICTS):
        raise EvalsqlError(
            f"The contract of {describe(incoming.names[key])} would have two values for {field}: '{one}' and "
            f"'{other}'. Use --replace to change what is stored, or another --arm to keep both."
        )
    incoming.connection.execute(statement("declare_contracts"))


def record_arms(incoming: Incoming, *, overwrite: bool) -> None:
    """Give each arm its row. Knobs that are stored already stay, unless `overwrite`."""
    connection = incoming.connection
    stored = stored_arms(connection)
    arms = {names.arm: stored.get(names.arm, {"arm": names.arm}) for names in incoming.names.values()}
    runs = {}
    for group in incoming.groups:
        if run := group.origin.run:
            arm = arms[group.names.arm]
            old = arm.get("config") or {}
            arm["config"] = (old | run.config if overwrite else run.config | old) or None
            if run.run_id:
                arm["run_id"] = run.run_id if overwrite else arm.get("run_id") or run.run_id
                runs[group.names.arm, group.names.dataset, group.task] = run.run_id
    save_arms(connection, list(arms.values()))
    if runs:
        rows = [dict(zip(RUN_TYPES, (*key, run_id), strict=True)) for key, run_id in runs.items()]
        create_table(connection, "_new_runs", RUN_TYPES, rows)
        connection.execute(statement("record_runs"))


def stored_arms(connection: DuckDBPyConnection) -> dict[str, dict[str, Any]]:
    rows = connection.execute("select arm, to_json(arms) from arms").fetchall()
    return {arm: json.loads(row) for arm, row in rows}


def save_arms(connection: DuckDBPyConnection, arms: list[dict[str, Any]]) -> None:
    for arm in arms:
        arm["config"] = dict(sorted((arm.get("config") or {}).items())) or None
    create_table(connection, "_new_arms", ARM_TYPES, arms)
    connection.execute(
        "delete from arms where arm in (select arm from _new_arms); insert into arms by name from _new_arms"
    )
