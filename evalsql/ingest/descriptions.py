"""Records the configuration and the runs of incoming results' arms."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest import run_arms
from evalsql.ingest.keyed_rows import add_new
from evalsql.ingest.knobs import of_results
from evalsql.ingest.run_times import RunTimes
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.nested_data import to_json
from evalsql.readers.staging.loading import write_rows
from evalsql.text import note


def record_notes(incoming: Incoming) -> None:
    """Keep what the readers said for later results. Those get passed around, so a file goes by its name alone."""
    notes = [
        each.noting(text.replace(f"{each.origin.file.on_disk.parent}{os.sep}", ""))
        for each in incoming.summaries
        if each.origin.run
        for text in each.origin.run.notes
    ]
    add_new(incoming.connection, "_run_notes", notes)


def record_arms(incoming: Incoming, times: RunTimes, *, overwrite: bool) -> None:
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
    for name, knobs_given in of_results(incoming.summaries).items():
        held = arms[name].get("config") or {}
        arms[name]["config"] = held | knobs_given if overwrite else _agreed(name, held, knobs_given)
    for name, tasks in after.items():
        old, new = _config(before[name]), _config(tasks)
        described = {knob: value for knob, value in (arms[name].get("config") or {}).items() if old.get(knob) != value}
        arms[name]["config"] = described | new if overwrite else new | described
    times.apply(arms, overwrite=overwrite)
    save_arms(connection, list(arms.values()))
    if runs:
        write_rows(connection, "create or replace temp table _new_runs as {}", [*runs.values()], like="_task_runs")
        meant = {summary.names.arm for summary in incoming.summaries if summary.is_beside_other_models}
        if mixed := [name for (name,) in incoming.fetch(statement("record_runs")) if name not in meant]:
            note(
                f"Runs with different model settings share {listing(mixed)}; `arms.config` gives them by task. "
                "If that was not meant, `evalsql rm` each, then ingest their files again without --arm."
            )


def _agreed(arm: str, held: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    for knob in (knob for knob in given if held.get(knob, given[knob]) != given[knob]):
        raise EvalsqlError(
            f"The arm '{arm}' is stored with {knob} = {held[knob]}, and these rows have {given[knob]}. If this is "
            "another configuration, name it with --arm. If it corrects what is stored, use --replace."
        )
    return held | given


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


def stored_arms(connection: DuckDBPyConnection, table: str = "arms") -> dict[str, dict[str, Any]]:
    rows = connection.execute(f"select arm, to_json(arms) from {table} as arms").fetchall()
    return {arm: json.loads(row) for arm, row in rows}


def save_arms(connection: DuckDBPyConnection, arms: list[dict[str, Any]]) -> None:
    for arm in arms:
        arm["config"] = dict(sorted((arm.get("config") or {}).items())) or None
    connection.execute("delete from arms where arm in (select unnest(?::varchar[]))", [[arm["arm"] for arm in arms]])
    write_rows(connection, "insert into arms {}", arms, like="arms")
