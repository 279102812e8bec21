"""Records what describes incoming results: their contracts, and their arms' configuration and runs."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.ingest import run_arms
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.metrics import fields
from evalsql.nested_data import to_json
from evalsql.readers.staging.loading import write_rows
from evalsql.text import note

CONTRACT_FIELDS = ("schema_version", "definition", "unit", "aggregation", *fields.FIELDS, "control.NAME")
DERIVED_FIELDS = ("population", "rows", "metric", "value")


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
        if key in fields.FIELDS:
            contract[key] = fields.checked(key, value)
    return contract


def record_contracts(incoming: Incoming, contract: Mapping[str, str], *, replace: bool = False) -> None:
    """What the user declares, now or earlier, wins over what the harness says. A stored field changes by --replace."""
    earlier: dict[tuple[int, str | None], dict[str, str]] = defaultdict(dict)
    for key, task, field, value in incoming.fetch(statement("users_contracts")) if incoming.stored_keys else ():
        earlier[key, task][field] = value
    declared = []
    for summary in incoming.summaries:
        stated = summary.origin.run.contracts.get(summary.names.metric, {}) if summary.origin.run else {}
        own = {**earlier[summary.series_key, summary.task], **contract}
        for field, value in (stated | own).items():
            place = {"series_key": summary.series_key, "task": summary.task}
            declared.append(place | {"field": field, "value": value, "by_user": field in own})
    if not declared and not incoming.stored_keys:
        return
    write_rows(incoming.connection, "create or replace temp table _declared as {}", declared, like="_task_contracts")
    if replace:
        incoming.connection.execute(statement("drop_superseded_contracts"))
    for key, field, one, other in incoming.fetch(statement("conflicting_contracts")):
        raise EvalsqlError(
            f"The contract of {incoming.describe(key)} would have two values for {field}: '{one}' and "
            f"'{other}'. Keep both with another --arm. Or say which holds with --contract, and give all of this "
            "arm's files again with --replace."
        )
    incoming.connection.execute(statement("declare_contracts"))


def record_notes(incoming: Incoming) -> None:
    """Keep what the readers said for later results. Those get passed around, so a file goes by its name alone."""
    notes = [
        {"arm": each.names.arm, "dataset": each.names.dataset, "task": each.task, "note": said}
        for each in incoming.summaries
        if each.origin.run
        for said in (text.replace(f"{each.origin.file.on_disk.parent}{os.sep}", "") for text in each.origin.run.notes)
    ]
    if notes:
        write_rows(
            incoming.connection, "insert into _run_notes from {} except from _run_notes", notes, like="_run_notes"
        )


def record_arms(incoming: Incoming, *, overwrite: bool) -> None:
    """Give each arm its row. Knobs that are stored already stay, unless `overwrite`."""
    connection = incoming.connection
    stored = stored_arms(connection)
    arms = {names.arm: stored.get(names.arm, {"arm": names.arm}) for names in incoming.names.values()}
    before: dict[str, dict[run_arms.Task, str]] = defaultdict(dict)
    for name, dataset, task, knobs in incoming.fetch(statement("stored_knobs")) if incoming.stored_keys else ():
        before[name][dataset, task] = knobs
    after: dict[str, dict[run_arms.Task, str]] = {}
    runs = {}
    for summary in (summary for summary in incoming.summaries if summary.origin.run and not summary.is_copy):
        name, task, run = summary.names.arm, summary.dataset_task, run_arms.task_run(summary)
        if overwrite or task not in before[name]:
            knobs = after.setdefault(name, dict(before[name]))[task] = run_arms.knobs_of(summary)
            runs[name, task] = {"arm": name, "dataset": task[0], "task": task[1], "knobs": knobs, **run._asdict()}
        if run.run_id and (overwrite or not arms[name].get("run_id")):
            arms[name]["run_id"] = run.run_id
    for name, tasks in after.items():
        old, new = _config(before[name]), _config(tasks)
        described = {knob: value for knob, value in (arms[name].get("config") or {}).items() if old.get(knob) != value}
        arms[name]["config"] = described | new if overwrite else new | described
    save_arms(connection, list(arms.values()))
    if runs:
        write_rows(connection, "create or replace temp table _new_runs as {}", [*runs.values()], like="_task_runs")
        if mixed := [name for (name,) in incoming.fetch(statement("record_runs"))]:
            note(
                f"Runs with different model settings share {listing(mixed)}; `arms.config` gives them by task. "
                "If that was not meant, `evalsql rm` each, then ingest their files again without --arm."
            )


def _config(tasks: Mapping[run_arms.Task, str]) -> dict[str, Any]:
    """A setting that all of an arm's tasks share is one knob. Any other is a knob for each task, TASK.NAME."""
    knobs = {task: json.loads(text) for task, text in tasks.items()}
    # As text, since Python holds true equal to 1.
    spelled = [{(name, to_json(value)) for name, value in own.items()} for own in knobs.values()]
    shared = {name for name, _ in set.intersection(*spelled)} if spelled else set()
    needs_dataset = len({task for _, task in tasks}) < len(tasks)
    config: dict[str, Any] = {}
    for (dataset, task), own in knobs.items():
        prefix = f"{dataset}.{task}" if task and needs_dataset else task or dataset
        config |= {name if name in shared else f"{prefix}.{name}": value for name, value in own.items()}
    return config


def stored_arms(connection: DuckDBPyConnection) -> dict[str, dict[str, Any]]:
    rows = connection.execute("select arm, to_json(arms) from arms").fetchall()
    return {arm: json.loads(row) for arm, row in rows}


def save_arms(connection: DuckDBPyConnection, arms: list[dict[str, Any]]) -> None:
    for arm in arms:
        arm["config"] = dict(sorted((arm.get("config") or {}).items())) or None
    connection.execute("delete from arms where arm in (select unnest(?::varchar[]))", [[arm["arm"] for arm in arms]])
    write_rows(connection, "insert into arms {}", arms, like="arms")
