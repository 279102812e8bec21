"""Follows a recipe from a file to its runs."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from evalsql.credentials import masked_path
from evalsql.errors import EvalsqlError
from evalsql.readers.case_fields import NUMBERS, of_kind
from evalsql.readers.harness_run import NoScores, Row, Run
from evalsql.readers.harnesses import case_rows, convert, settings
from evalsql.readers.harnesses.head import Head
from evalsql.readers.harnesses.log_files import at, fault
from evalsql.readers.recipes import documents, figures
from evalsql.readers.recipes.expressions import Names
from evalsql.readers.recipes.recipe import Recipe
from evalsql.text import counted

TEXTS = of_kind("label", "text", "remark")
# What a score says about its metric, rather than its row.
OF_METRIC = ("direction", "is_guess", "controls.")


def recognised(recipe: Recipe, head: Head) -> dict[str, Any] | None:
    """What [recognise] says of the file, or None if it is of another kind."""
    signs = recipe.recognise
    if signs.root:
        from evalsql.readers.recipes.xml_tree import root_tag

        if root_tag(head.text) not in signs.root:
            return None
    elif not head.record or not head.has_keys(*signs.keys):
        return None
    with suppress(EvalsqlError), at(head.path):
        for _, values in signs.test.over(documents.names(head.path, head.record)):
            return values
    return None


def read(recipe: Recipe, recipe_name: str, path: Path) -> list[Run]:
    with at(path):
        [(names, _)] = recipe.let.over(documents.names(path))
        _refuse(recipe, path, names)
        [(_, about)] = recipe.run.over(names)
        arms: dict[str | None, _Arm] = defaultdict(lambda: _Arm(about))
        for place, values in _scores(recipe, path, names):
            with at(path, place):
                arms[convert.text(values.pop("arm", None) or about.get("arm"))].add(values, path, place)
        if not arms:
            raise NoScores(f"{masked_path(path)} was read as {recipe.title}, but has no scored cases. Check the run.")
        return [replace(arm.run(recipe, path, name, names), recipe=recipe_name) for name, arm in arms.items()]


def _refuse(recipe: Recipe, path: Path, names: Names) -> None:
    for _, refusal in (each for part in recipe.refuse for each in part.over(names)):
        instead = documents.matches(path.parent, refusal["instead"]) if refusal.get("instead") else []
        raise NoScores(f"{masked_path(path)} {refusal['message']}", bool(refusal.get("quiet")), instead)


def _scores(recipe: Recipe, path: Path, names: Names) -> Iterator[tuple[str, dict[str, Any]]]:
    cases = recipe.cases.over(names) if recipe.cases else iter(())
    for place in (f"case {number}" for number in count(1)):
        with at(path, place):
            if (case := next(cases, None)) is None:
                return
            reach, shared = case
            scores = [
                shared | {"metric": name} | own for name, part in recipe.scores.items() for _, own in part.over(reach)
            ]
        yield from ((place, values) for values in scores)


class _Arm:
    """The rows of one arm, and all that they say about each metric."""

    def __init__(self, about: dict[str, Any]) -> None:
        self.about = about
        self.task = convert.text(about.get("task"))
        self.rows: list[Row] = []
        self.seen: Counter[tuple[str, str]] = Counter()
        self.said: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, values: dict[str, Any], path: Path, place: str) -> None:
        for name in ("case_id", "metric"):
            if values[name] in (None, ""):
                raise fault(path, place, f"it has no {name}. Check what wrote the file.")
        row: Row = case_rows.identity(None, values["case_id"]) | {"task": self.task, "slice": self.task}
        row |= {"metric": str(values["metric"]), "score": _score(values["score"], path, place)}
        row["meta"] = meta = settings.labels(labels) if isinstance(labels := values.get("labels"), dict) else {}
        for name, value in values.items():
            if value is None:
                continue
            if name in TEXTS:
                row[name] = convert.text(value)
            elif name in NUMBERS:
                row[name] = convert.spelled_number(value)
            elif name.startswith("meta."):
                meta |= {name[5:]: value} if value != "" else {}
            elif name.startswith(OF_METRIC):
                self.said[row["metric"]][name][convert.canonical(value)] = value
        if self.about.get("repeats") and "repeat" not in row:
            row["repeat"] = self.seen[row["case_id"], row["metric"]]
            self.seen[row["case_id"], row["metric"]] += 1
        self.rows.append(row)

    def run(self, recipe: Recipe, path: Path, name: str | None, names: Names) -> Run:
        about, folder = self.about, path.parent.resolve()
        place = Path(os.path.normpath(folder / (about.get("place") or names["file"]["stem"])))
        run = Run(settings.arm_name(name) if name else place.name, self.rows, dataset=about.get("dataset"))
        run.commit = convert.text(about.get("commit"))
        if name:
            run.run_id = convert.text(about.get("id"))
        else:
            run.place = place
        run.companions = [Path(os.path.normpath(folder / each)) for each in about.get("companions") or ()]
        config = about.get("config")
        settings.configure(run, self.task, config if isinstance(config, list) else [config], [])
        for metric in dict.fromkeys(row["metric"] for row in self.rows):
            run.contracts[metric] = self._contract(metric, recipe.definition(metric))
        totals = (total for part in recipe.totals for _, total in part.over({**names, "arm": name}))
        figures.attach(run, self.rows, totals, {each for each, said in self.said.items() if "true" in said["is_guess"]})
        if about.get("repeats") == "unexpected" and (again := {case for (case, _), n in self.seen.items() if n > 1}):
            run.notes.append(
                f"{masked_path(path)} has {counted(len(again), 'case')} more than once, such as '{min(again)}'. "
                "Those results are taken as repeats."
            )
        return run

    def _contract(self, metric: str, definition: dict[str, str]) -> dict[str, str]:
        said = {name: [values[key] for key in sorted(values)] for name, values in self.said[metric].items()}
        controls = {
            name.removeprefix("controls."): values[0] if len(values) == 1 else values
            for name, values in said.items()
            if name.startswith("controls.")
        }
        contract = settings.contract(self.task, None, **controls) | definition
        if "formula" in definition:
            del contract["aggregation"]
        if directions := said.get("direction"):
            contract["direction"] = directions[0] if directions in (["higher"], ["lower"]) else case_rows.UNKNOWN
        return contract


def _score(value: Any, path: Path, place: str) -> float | None:
    score = convert.spelled_number(value)
    if score is None and not isinstance(value, float | None):
        raise fault(path, place, f"the score is {convert.text(value)!r:.60}, not a number. Check what wrote the file.")
    return score
