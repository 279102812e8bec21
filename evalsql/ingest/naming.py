"""Decides which arm and dataset each group of rows belongs to."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.groups import Group
from evalsql.readers.options import ReadOptions
from evalsql.text import note


def name_as_told(groups: Sequence[Group], options: ReadOptions) -> None:
    """Apply --arm and --dataset, which must not merge what the files tell apart."""
    for option, name in (("arm", options.arm), ("dataset", options.dataset)):
        if name is None:
            continue
        if not name.strip():
            raise EvalsqlError(f"--{option} is empty. Give a name, or leave the option out.")
        stated = {group.stated_arm if option == "arm" else group.written.dataset for group in groups} - {""}
        if len(stated) > 1:
            raise EvalsqlError(
                f"--{option} names one {option}, but {groups[0].part.table.name} holds {len(stated):,}: "
                f"{listing(sorted(stated))}. Leave --{option} out to keep those names."
            )
        for group in groups:
            group.rename(**{option: name})


@dataclass
class Arm:
    """An arm, and which run gave each of its tasks."""

    name: str
    runs: dict[tuple[str, str | None], str] = field(default_factory=dict)
    is_stored: bool = False

    def admits(self, run_id: str, tasks: Collection[tuple[str, str | None]]) -> bool:
        return all(self.runs.get(task, run_id) == run_id for task in tasks)


def tell_runs_apart(groups: Sequence[Group], connection: DuckDBPyConnection | None = None) -> None:
    """Give a model's second run of a task an arm of its own, MODEL@RUN. Runs of other tasks join the latest arm."""
    runs: dict[str, dict[str, list[Group]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        if group.origin.run and group.origin.run.run_id:
            runs[group.names.arm][group.origin.run.run_id].append(group)
    for model, by_run in runs.items():
        arms = _stored_arms(connection, model) if connection else []
        for run_id, members in sorted(by_run.items()):
            arm = _arm_for(arms, model, run_id, {(group.names.dataset, group.task) for group in members})
            for group in members:
                group.rename(arm=arm.name)
                arm.runs[group.names.dataset, group.task] = run_id
        if added := [arm.name for arm in arms if not arm.is_stored and arm.name != model]:
            note(f"'{model}' ran more than once, so later runs are arms of their own: {listing(added)}.")


def _arm_for(arms: list[Arm], model: str, run_id: str, tasks: set[tuple[str, str | None]]) -> Arm:
    fitting = [arm for arm in arms if arm.admits(run_id, tasks)]
    if same_run := [arm for arm in fitting if run_id in arm.runs.values()]:
        return same_run[0]
    if fitting:
        return fitting[-1]
    arms.append(Arm(unique(f"{model}@{run_id}", [arm.name for arm in arms]) if arms else model))
    return arms[-1]


def _stored_arms(connection: DuckDBPyConnection, model: str) -> list[Arm]:
    query = "from _task_runs where arm = $model or starts_with(arm, $model || '@') order by arm"
    arms: dict[str, Arm] = {}
    for name, dataset, task, run_id in connection.execute(query, {"model": model}).fetchall():
        arms.setdefault(name, Arm(name, is_stored=True)).runs[dataset, task] = run_id
    return list(arms.values())


def unique(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(each for n in count(2) if (each := f"{name} ({n})") not in taken)
