"""Runs in the version under test, through its public API: JSON requests come in on stdin, one answer each goes out."""

import contextlib
import io
import json
import logging
import os
import re
import runpy
import sys
import traceback
from operator import attrgetter
from pathlib import Path

import evalsql

REPORTS = ("compare", "sweep", "burn")
# These options bear only on the queries of the HTML page.
PAGE_OPTIONS = {"bins", "review_rows"}


def options_of(command):
    sys.argv = ["evalsql", *command.split(), "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        runpy.run_module("evalsql", run_name="__main__")
    section = printed.getvalue().split("\nParameters:\n")[1].split("\n\n")[0]
    options = {}
    for entry in re.split(r"(?m)^  --", section)[1:]:
        flag, kind = re.match(r"([a-z-]+)(?: (\S+))?", entry).groups()
        choices = [True] if kind is None else kind[1:-1].split("|") if kind.startswith("[") else []
        options[flag.replace("-", "_")] = {"choices": choices, "required": bool(re.search(r"required[;\]]", entry))}
    return options


def discover():
    names = evalsql.connect().queries()["name"].to_pylist()
    queries = {name: options_of(f"run {name}") for name in names}
    return (
        queries | {f"report {name}": options_of(f"report {name}") for name in REPORTS} | {"audit": queries["contract"]}
    )


def ask(database, query, parameters):
    if query.startswith("report "):
        format = None if PAGE_OPTIONS & parameters.keys() else "json"
        report = database.report(query.split()[1], format=format, **parameters)
        return {"values": json.loads(report.render("json")), "text": report.render("table")}
    table = database.audit(**parameters) if query == "audit" else database.run(query, **parameters)
    return {"columns": {field.name: str(field.type) for field in table.schema}, "values": table.to_pylist()}


def set_up(database, method, arguments, keywords):
    result = attrgetter(method)(database)(*arguments, **keywords)
    return {} if method == "ingest" else {"values": dict(result), "text": str(result)}


def outcome(action, *arguments):
    notes = []
    handler = logging.Handler()
    handler.emit = lambda record: notes.append(record.getMessage())
    logging.getLogger("evalsql").handlers = [handler]
    try:
        return action(*arguments) | {"notes": notes}
    except evalsql.EvalsqlError as error:
        return {"refusal": str(error), "notes": notes}
    except Exception:
        return {"crash": traceback.format_exc(limit=-2)}


def answers(folder, database, setup, calls):
    os.chdir(folder)
    for stale in Path().glob(f"{database}*"):
        stale.unlink()
    found = {}
    for position, step in enumerate(setup):
        found[f"{step[0]} {position}"] = outcome(set_up, evalsql.connect(database), *step)
    for call in calls:
        handle = evalsql.connect(database, **call.get("reading", {}))
        found[call["id"]] = outcome(ask, handle, call["query"], call["parameters"])
    # These two differ between the sides by design.
    text = json.dumps(found, default=str).replace(database, "DATABASE")
    return re.sub(rf"(?<![\d.]){re.escape(evalsql.__version__)}(?![\d.])", "VERSION", text)


if __name__ == "__main__":
    if not Path(evalsql.__file__).is_relative_to(os.environ["PYTHONPATH"]):
        sys.exit(f"evalsql came from {evalsql.__file__}, not from {os.environ['PYTHONPATH']}.")
    logging.getLogger("evalsql").setLevel(logging.INFO)
    for line in sys.stdin:
        request = json.loads(line)
        print(answers(**request) if request else json.dumps(discover()), flush=True)
