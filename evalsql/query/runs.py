"""Which arms NAME@latest, NAME@previous and NAME@last7 stand for."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, listing, spelling_hint
from evalsql.location import Location
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.engines.engine import Engine
from evalsql.query.facts.definitions import Runs
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import Parameter
from evalsql.store import reading
from evalsql.store.records import records
from evalsql.text import counted, note

ALIAS = re.compile(r"(.+)@(latest|previous|last([0-9]{1,6}))", re.DOTALL)
HOW_TO_DATE = (
    "Give each its time: with `ingest --at`, a date column with the year first, a date after the @ of its name, "
    "or a started_at column in `ingest FILE --into arms`."
)
Run = Mapping[str, Any]


def resolve_runs(
    engine: Engine,
    catalog: Catalog,
    sides: Collection[str],
    parameters: Mapping[str, Parameter],
    values: Mapping[str, Any],
) -> tuple[dict[str, Any], Runs]:
    names = RunNames(engine, catalog, sides)
    return names.resolved(parameters, values), names.runs


def stored_arm(database: Path, name: str) -> str:
    """The arm that a name stands for in this database, for a command that is no query."""
    if not (ALIAS.fullmatch(name) and database.exists()):
        return name
    with reading(database) as connection:
        return RunNames(Engine(connection), Catalog()).arm(name)


def refuse_on_spark(location: Location, parameters: Mapping[str, Parameter], runs: Runs) -> None:
    if location.spark is not None and runs.show_flaky and not runs.pool:
        raise EvalsqlError(
            "--new searches the history of runs for flaky cases, which does not run on Spark. "
            "Leave out --new, or leave out --spark to read the files with DuckDB."
        )
    is_history = runs.stand_for_repeats or ("name" in parameters and parameters["name"].names == "runs")
    if location.spark is not None and (runs.pool or is_history):
        raise EvalsqlError(
            f"{runs.pool or 'A history of runs'} does not run on Spark. Leave --spark out to read the files with "
            "DuckDB, or compare NAME@previous with NAME@latest."
        )


@dataclass
class RunNames:
    """Resolves one call's values. `runs` then holds what the queries need to know."""

    engine: Engine
    catalog: Catalog
    # The arms that were given as files, which are no part of a history.
    sides: Collection[str] = ()
    runs: Runs = Runs()  # noqa: RUF009 - frozen

    def resolved(self, parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
        """The values that change."""
        changed: dict[str, Any] = {}
        found: Any
        # A baseline of several runs depends on the candidate.
        for key in sorted(parameters.keys() & values.keys(), key=lambda key: key == "baseline"):
            kind, value = parameters[key].names, values[key]
            if kind == "runs":
                found = self._history(value) if key == "name" else self._arm_or_runs(value)
            elif kind == "opponent" and value:  # An arm that may be known only from the votes against it.
                found = self.arm(value)
            elif kind != "arm" or value is None:
                continue
            elif isinstance(value, tuple):
                found = tuple(map(self.arm, value))
            elif key == "baseline" and "missing" in parameters and "sweep" not in parameters:
                found = self._baseline(value, changed.get("candidate", values.get("candidate")))
            else:
                found = self.arm(value)
            if found != value:
                changed[key] = found
        paired = {side for side in ("baseline", "candidate") if side in parameters and parameters[side].names == "arm"}
        if len(paired) == 2 and changed.keys() & paired:
            self.runs = replace(self.runs, are_compared=True)
        name = str(changed.get("baseline", values.get("baseline"))).rpartition("@")[0]
        if values.get("new") is True:
            candidate = str(changed.get("candidate", values.get("candidate")))
            names = self._names_with_runs()
            self.runs = replace(
                self.runs,
                name=self._history(name) if name in names else None,
                show_flaky=name in names or (candidate.rpartition("@")[0] or candidate) in names,
            )
        return changed

    def arm(self, text: str) -> str:
        if not (alias := self._alias(text)):
            return text
        name, which, count = alias.groups()
        if count:
            raise EvalsqlError(
                f"'{text}' is several runs, so it can only be the baseline that a candidate's cases are paired with. "
                f"Here, name one run, such as {name}@previous."
            )
        runs, back = self._of(name), 1 if which == "latest" else 2
        if len(runs) < back:
            raise EvalsqlError(f"There is no '{text}' yet: '{runs[0]['arm']}' is the only run of '{name}'.")
        _refuse_ties(text, runs, range(len(runs) - back, len(runs)))
        note(f"{text} is '{runs[-back]['arm']}'.")
        return str(runs[-back]["arm"])

    def _baseline(self, text: str, candidate: str | None) -> str:
        if not ((alias := self._alias(text)) and alias[3] and candidate):
            return self.arm(text)
        runs, wanted = self._of(alias[1]), int(alias[3])
        end = self._count_before(runs, candidate)
        start = max(0, end - wanted)
        if start == end:
            reason = f"'{alias[1]}' has no run before '{candidate}'" if wanted else "it takes a number from 1"
            raise EvalsqlError(f"There is no '{text}': {reason}.")
        _refuse_ties(text, runs, [start, *range(end, min(end + 2, len(runs)))])
        arms = [run["arm"] for run in runs[start:end]]
        span = f"from '{arms[0]}' to '{arms[-1]}'" if arms[1:] else f"'{arms[0]}'"
        note(f"{text} is each case's mean over {counted(len(arms), 'run')}, {span}.")
        self.runs = Runs(are_compared=True, pool=text, pooled=tuple(reversed(arms)))
        self.engine.known_names("arm").add(text)
        return text

    def _count_before(self, runs: Sequence[Run], candidate: str) -> int:
        """A candidate that is not one of them comes last, unless its own time and theirs say otherwise."""
        if candidate in (arms := [run["arm"] for run in runs]):
            return arms.index(candidate)
        dated = "select started_at from arms where arm = ? and time_from <> 'ingest'"
        for (time,) in self.engine.connection.execute(dated, [candidate]).fetchall():
            later = (n for n, run in enumerate(runs) if run["time_from"] != "ingest" and run["started_at"] >= time)
            return next(later, len(runs))
        return len(runs)

    def _history(self, name: str | None) -> str | None:
        names = self._names_with_runs()
        if name is None and len(names) > 1:
            raise EvalsqlError(f"Several names have runs: {listing(names)}. Say whose history you mean.")
        name = next(iter(names), None) if name is None else name
        runs = self._of(name)
        if len(runs) < 2:
            held = f"'{runs[0]['arm']}' is the only one" if runs else "there is none"
            raise EvalsqlError(
                f"A history takes two runs or more, and {held}. "
                "Store each run as an arm called NAME@RUN, as with `ingest FILE --arm rag@2026-12-17`."
            )
        tied = [place for place, run in enumerate(runs) if run["is_tied"]]
        _refuse_ties("a history", runs, [n for n in tied if name is None or runs[n]["time_from"] == "ingest"])
        if tied:
            note(f"Runs that share their time go by their names: {listing(runs[place]['arm'] for place in tied)}.")
        return name

    def _arm_or_runs(self, text: str) -> str:
        """One arm if it has repeats, or no other runs. Else the name whose runs stand in for repeats."""
        arm = self.arm(text)
        repeated = "from _series where arm = ? and repeated limit 1"
        if arm in self.engine.known_names("arm"):
            names = [name for name in (arm, arm.rpartition("@")[0]) if name in self._names_with_runs()]
            if not names or self.engine.connection.execute(repeated, [arm]).fetchall():
                return arm
            arm = names[0]
        elif len(runs := self._of(arm)) == 1:
            return str(runs[0]["arm"])
        self._history(arm)
        note(f"Each run of '{arm}' counts as a repeat. Cases that changed once are left out; `broken` lists them.")
        self.runs = replace(self.runs, stand_for_repeats=True)
        return arm

    def _alias(self, text: str) -> re.Match[str] | None:
        """An arm that really has such a name keeps it."""
        alias = ALIAS.fullmatch(text)
        return alias if alias and text not in self.engine.known_names("arm") else None

    def _names_with_runs(self) -> list[str]:
        arms = self.engine.known_names("arm")
        runs = Counter(arm.rpartition("@")[0] or arm for arm in arms if arm not in self.sides)
        return sorted(name for name, count in runs.items() if count > 1)

    def _of(self, name: str | None) -> list[Run]:
        step = self.catalog.step(self.catalog.find("_runs", builtin=True))
        sql = Compiler(self.catalog, literals=True).standalone(step, {"name": name})
        runs: list[Run] = [run for run in records(self.engine.connection, sql, {}) if run["arm"] not in self.sides]
        if name is not None and not runs:
            known = {arm.rpartition("@")[0] or arm for arm in self.engine.known_names("arm")}
            raise EvalsqlError(f"There is no arm '{name}', and none called {name}@RUN. {spelling_hint(name, known)}")
        return runs


def _refuse_ties(subject: str, runs: Sequence[Run], places: Collection[int]) -> None:
    for place in places:
        if place and runs[place]["is_tied"]:
            earlier, later = runs[place - 1]["arm"], runs[place]["arm"]
            raise EvalsqlError(
                f"It is not known whether '{earlier}' or '{later}' ran first, and {subject} depends on that. "
                + HOW_TO_DATE
            )
