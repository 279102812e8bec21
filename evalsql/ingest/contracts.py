"""The contracts of incoming results: what their harness or their reading says, and what the user declares."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from evalsql.errors import EvalsqlError, listing, unknown
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import fetch_with_functions, statement
from evalsql.ingest.summaries import Summary, shown
from evalsql.metrics import fields
from evalsql.query.facts.definitions import OTHER_WAY
from evalsql.query.facts.metric_names import direction_sql, has_word
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import write_rows
from evalsql.text import note

CONTRACT_FIELDS = ("schema_version", "definition", "unit", "aggregation", *fields.FIELDS, "control.NAME")
DERIVED_FIELDS = ("population", "rows", "metric", "value")
# Unless the user declared them, these come from the rows, and go when the rows do.
OF_ROWS = ("formula", "classes", "positive", "counting", "direction", "range")
OPPOSITE = {"higher": "lower", "lower": "higher"}
# Metric to field to value. Under None, what holds for every metric.
Declared = Mapping[str | None, Mapping[str, str]]


def checked_contract(options: ReadOptions) -> Declared:
    declared: dict[str | None, dict[str, str]] = defaultdict(dict)
    flagged = ((metric, field, value) for field, own in options.declared.items() for metric, value in own.items())
    for metric, field, value in (*_parsed(options.contract), *flagged):
        if declared[metric].setdefault(field, value) != value:
            raise EvalsqlError(f"The {field} is given twice, as '{declared[metric][field]}' and '{value}'. Keep one.")
        if OTHER_WAY.get(field) in declared[metric]:
            raise EvalsqlError("A formula and an aggregate both say how cases become one score. Keep one.")
    return dict(declared)


def _parsed(contract: Mapping[str, object]) -> Iterator[tuple[str | None, str, str]]:
    for key, value in contract.items():
        named = re.fullmatch(r"(?:(.+?)\.)??(control\..+|[^.]*)", key, re.DOTALL)
        metric, field = named.groups() if named else (None, key)
        if field in DERIVED_FIELDS:
            raise EvalsqlError(f"A contract's {field} is derived from the arm's cases. Leave --contract {key}=... out.")
        if field not in CONTRACT_FIELDS and not field.startswith("control."):
            raise unknown("contract field", field, CONTRACT_FIELDS)
        if not str(value).strip():
            raise EvalsqlError(f"--contract {key}= has no value. Give one, or leave it out.")
        yield metric, field, fields.checked(field, value) if field in fields.FIELDS else str(value).strip()


def refuse_misdirected(options: ReadOptions, declared: Declared, summaries: Sequence[Summary]) -> None:
    """What is declared must be for a metric that is here, and one direction cannot stand for unlike ones."""
    metrics = sorted({summary.names.metric for summary in summaries})
    for name in declared:
        if name is not None and name not in metrics:
            derived = f" A metric that is only a formula goes in evalsql.toml, under [metrics.{name}]."
            raise EvalsqlError(f"{unknown('metric', name, metrics)}{derived * ('formula' in declared[name])}")
    if len(metrics) > 1 and (direction := declared.get(None, {}).get("direction")):
        # A contract is for all that is read with it, so there only a name that says otherwise stands in the way.
        if "direction" in options.contract and not any(has_word(name, OPPOSITE[direction]) for name in metrics):
            return
        flag, after = ("--contract", ".direction") if "direction" in options.contract else ("--direction", "")
        raise EvalsqlError(
            f"There are several metrics here: {listing(metrics)}. Say which of them the direction is for, as in "
            f"{flag} {shlex.quote(f'NAME{after}={direction}')}, once for each."
        )


def record_contracts(incoming: Incoming, contract: Declared, *, replace: bool = False) -> None:
    """What the user declares, now or earlier, wins over what the harness says. A stored field changes by --replace."""
    earlier: dict[tuple[int, str | None], dict[str, str]] = defaultdict(dict)
    for key, task, field, value in incoming.fetch(statement("users_contracts")) if incoming.stored_keys else ():
        earlier[key, task][field] = value
    widened = _with_stored_classes(incoming, replace)
    declared, outdated = [], []
    for summary in incoming.summaries:
        key, metric = summary.series_key, summary.names.metric
        stated = _by_column(incoming, summary) | _stated(summary) | widened.get(key, {})
        now = _over(contract.get(None, {}), contract.get(metric, {}))
        own = _over(earlier[key, summary.task], now)
        stated |= {"direction": "higher"} if own.get("aggregate") == "auroc" else {}
        place = {"series_key": key, "task": summary.task}
        for field, value in _over(stated, own).items():
            declared.append(place | {"field": field, "value": value, "by_user": field in own})
        if key in incoming.stored_keys:
            outdated += [place | {"field": field, "by_user": False} for field in OF_ROWS if replace or key in widened]
            outdated += [place | {"field": OTHER_WAY[field], "by_user": True} for field in now if field in OTHER_WAY]
    if not declared and not incoming.stored_keys:
        return
    write_rows(incoming.connection, "create or replace temp table _declared as {}", declared, like="_task_contracts")
    if outdated:
        write_rows(incoming.connection, "create or replace temp table _outdated as {}", outdated, "_task_contracts")
        incoming.connection.execute(statement("drop_outdated_contracts"))
    if replace:
        incoming.connection.execute(statement("drop_superseded_contracts"))
    for key, field, one, other in incoming.fetch(statement("conflicting_contracts")):
        raise EvalsqlError(
            f"The contract of {incoming.describe(key)} would have two values for {field}: {shown(one)} and "
            f"{shown(other)}. Keep both with another --arm. Or say which holds with "
            f"{'--positive' if field == 'positive' else '--contract'}, and give all of this arm's files again with "
            "--replace."
        )
    incoming.connection.execute(statement("declare_contracts"))


def _over(under: Mapping[str, str], over: Mapping[str, str]) -> dict[str, str]:
    return {field: value for field, value in under.items() if OTHER_WAY.get(field) not in over} | dict(over)


def _by_column(incoming: Incoming, summary: Summary) -> dict[str, str]:
    """`--map score=toxicity` makes a metric called score, and that name must not turn its direction round."""
    table = summary.table
    if summary.origin.run or "score" not in table.mapped or "metric" in table.fields or summary.names.metric != "score":
        return {}
    name = table.scores[0].column.name
    if not has_word(name, "lower"):
        return {}
    sql = f"select coalesce({direction_sql('$name', [name])}, 'unknown')"
    return {"direction": fetch_with_functions(incoming.connection, sql, {"name": name})[0][0]}


def _stated(summary: Summary) -> dict[str, str]:
    run, metric = summary.origin.run, summary.names.metric
    dataset = summary.table.dataset_of(summary.origin_index, summary.written.dataset)
    return {**(run.contracts.get(metric, {}) if run else {}), **summary.table.contract(metric, dataset)}


def _with_stored_classes(incoming: Incoming, replace: bool) -> dict[int, dict[str, str]]:
    """Rows that are only part of a dataset may lack a class. They keep those of their arm, or of a fuller one."""
    listed = {each.series_key: text for each in incoming.summaries if (text := _stated(each).get("classes"))}
    if not listed or not incoming.stored_keys:
        return {}
    from evalsql.readers.computing.labels import macro_contract

    classes: dict[int, Collection[str]] = {}
    for key, other, arm, text in incoming.fetch(statement("stored_classes")):
        if key in listed and not (replace and other in incoming.names):
            own, stored = {*classes.get(key, json.loads(listed[key]))}, {*json.loads(text)}
            if other == key:
                classes[key] = own | stored
            elif stored > own:
                classes[key] = stored
                note(f"{incoming.describe(key)} takes the class {listing(sorted(stored - own))} from the arm '{arm}'.")
    return {key: macro_contract(own) for key, own in classes.items()}
