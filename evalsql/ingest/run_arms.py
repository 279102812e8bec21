"""Decides which arm and dataset each summary's rows belong to."""

import hashlib
import os
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from evalsql.errors import EvalsqlError, listing
from evalsql.ingest.file_arms import unique
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Summary
from evalsql.nested_data import to_json
from evalsql.readers.read_options import ReadOptions
from evalsql.text import note

# A dataset, and a task in it.
Task = tuple[str, str | None]


def name_as_told(summaries: Sequence[Summary], options: ReadOptions) -> None:
    """Apply --arm and --dataset, which must not merge what the files tell apart."""
    for option, name in (("arm", options.arm), ("dataset", options.dataset)):
        if name is None:
            continue
        if not name.strip():
            raise EvalsqlError(f"--{option} is empty. Give a name, or leave the option out.")
        stated = {summary.stated_arm if option == "arm" else summary.written.dataset for summary in summaries} - {""}
        if len(stated) > 1:
            raise EvalsqlError(
                f"--{option} names one {option}, but {summaries[0].table.name} holds {len(stated):,}: "
                f"{listing(sorted(stated))}. Leave --{option} out to keep those names."
            )
        parts = _parts(summaries) if option == "dataset" else {}
        for summary in summaries:
            summary.rename(**{option: f"{name}/{part}" if (part := parts.get(summary)) else name})


def _parts(summaries: Sequence[Summary]) -> dict[Summary, str | None]:
    """What a harness keeps apart, such as a second split or a group, stays apart under a new dataset's name."""
    runs = {summary: run for summary in summaries if (run := summary.origin.run)}
    of_runs = {runs[each].dataset or "default" if each in runs else each.names.dataset for each in summaries}
    of_metric = defaultdict(set)
    for summary in summaries:
        of_metric[summary.names.metric].add(summary.names.dataset)
    return {
        summary: (run.datasets.get(summary.names.metric) if len(of_metric[summary.names.metric]) > 1 else None)
        or (run.dataset if len(of_runs) > 1 else None)
        for summary, run in runs.items()
    }


class TaskRun(NamedTuple):
    """One run of one task. The digests are None if it was stored without them."""

    run_id: str
    path: str
    model_digest: str | None
    knobs_digest: str | None

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)  # noqa: PTH120  Path is slow for a year of runs.

    def is_same_as(self, new: "TaskRun") -> bool:
        return self.run_id == new.run_id and (self.path == new.path or self.knobs_digest in (None, new.knobs_digest))


@dataclass
class Arm:
    name: str
    runs: dict[Task, TaskRun] = field(default_factory=dict)
    is_stored: bool = False

    def holds(self, new: Mapping[Task, TaskRun]) -> bool:
        shared = self.runs.keys() & new.keys()
        return bool(shared) and all(self.runs[task].is_same_as(new[task]) for task in shared)


def knobs_of(summary: Summary) -> str:
    """The settings of the summary's model and task, as JSON."""
    run = summary.origin.run
    assert run
    return to_json(dict(sorted((run.config | run.task_config.get(summary.task or "", {})).items())))


def task_run(summary: Summary) -> TaskRun:
    file, run = summary.origin.file, summary.origin.run
    assert run
    # With no settings to go by, a model that is named after its folder is the one in that folder.
    is_guessed = not run.config and run.arm.replace("/", "__") == file.on_disk.absolute().parent.name
    model = str(file.on_disk.resolve().parent) if is_guessed else sorted(run.config.items())
    return TaskRun(run.run_id or "", file.location, _digest(to_json(model)), _digest(knobs_of(summary)))


def tell_runs_apart(summaries: Sequence[Summary], connection: DuckDBPyConnection | None = None) -> None:
    """A model's runs share an arm if their settings agree and their tasks differ. Any other is the arm MODEL@RUN."""
    models: dict[str, dict[Summary, TaskRun]] = defaultdict(dict)
    for summary in summaries:
        if summary.origin.run:
            models[summary.names.arm][summary] = task_run(summary)
    for model, runs in models.items():
        arms = _stored_arms(connection, model) if connection else []
        if connection and (original := _original(connection, runs, arms)):
            for summary in runs:
                summary.rename(arm=original)
                summary.is_copy = True
            continue
        _share_out(model, runs, arms)
        if added := [arm.name for arm in arms if not arm.is_stored and arm.name != model]:
            note(
                f"'{model}' ran a task again, or with settings that are not known to be the same, so those runs are "
                f"arms of their own: {listing(added)}. `ingest --arm` puts a run in the arm you name."
            )


def refuse_renamed_scenarios(summaries: Sequence[Summary], connection: DuckDBPyConnection) -> None:
    """An arm whose HELM ids still hold a run option would get each case a second time, without it."""
    arms = {summary.names.arm for summary in summaries if summary.origin.reader == "helm"}
    if not arms:
        return
    from evalsql.readers.harnesses.helm.run_folders import ADAPTER_ARGUMENTS

    stored = (
        "select distinct arm from _results join _series using (series_key) where arm in ? and regexp_matches(task, ?)"
    )
    for (arm,) in connection.execute(stored, [sorted(arms), f"[:,]({'|'.join(ADAPTER_ARGUMENTS)})="]).fetchall():
        raise EvalsqlError(
            f"The arm '{arm}' was stored with HELM's run options in its case ids, which now leave them out. Remove it "
            f"with `evalsql rm {shlex.quote(arm)}`, and ingest its folders again."
        )


def _original(connection: DuckDBPyConnection, runs: Mapping[Summary, TaskRun], arms: Sequence[Arm]) -> str | None:
    """promptfoo's JSON Lines repeats its JSON without the run's id and settings, so only the rows show that."""
    first = next(iter(runs))
    if (
        first.origin.reader != "promptfoo"
        or runs[first].run_id
        or any(each.origin is not first.origin for each in runs)
    ):
        return None
    dated = [arm.name for arm in arms if all(run.run_id for run in arm.runs.values())]
    if not dated or any(arm.holds({first.dataset_task: runs[first]}) for arm in arms):
        return None
    values = {"origin": first.origin_index, "dataset": first.names.dataset, "arms": dated}
    same = connection.execute(statement("same_results", rows=first.table.select), values).fetchall()
    return same[0][0] if same else None


def _share_out(model: str, runs: Mapping[Summary, TaskRun], arms: list[Arm]) -> None:
    together: dict[tuple[str, str, str], list[Summary]] = defaultdict(list)
    # By model digest and folder.
    tasks_in: dict[str | None, dict[str, set[Task]]] = defaultdict(lambda: defaultdict(set))
    for summary, run in runs.items():
        together[run.run_id, run.folder, run.model_digest or ""].append(summary)
        tasks_in[run.model_digest][run.folder].add(summary.dataset_task)
    for task, run in (item for arm in arms for item in arm.runs.items()):
        tasks_in[run.model_digest][run.folder].add(task)
    for (run_id, _, digest), members in sorted(together.items()):
        new = {summary.dataset_task: runs[summary] for summary in members}
        arm = next((arm for arm in arms if arm.holds(new)), None) or _nearest(arms, new, tasks_in[digest])
        if arm is None:
            arm = Arm(unique(f"{model}@{run_id}" if arms and run_id else model, [arm.name for arm in arms]))
            arms.append(arm)
        arm.runs |= new
        for summary in members:
            summary.rename(arm=arm.name)


def _nearest(arms: Sequence[Arm], new: Mapping[Task, TaskRun], tasks_in: Mapping[str, set[Task]]) -> Arm | None:
    """Of the arms with these settings and without these tasks: the nearest on disk, and then the latest before it."""
    run = next(iter(new.values()))
    # Two folders that both hold some task hold different runs.
    rivals = {folder for folder, tasks in tasks_in.items() if not tasks.isdisjoint(tasks_in[run.folder])} - {run.folder}

    def fits(arm: Arm) -> bool:
        is_alike = {old.model_digest for old in arm.runs.values()} == {run.model_digest}
        return is_alike and rivals.isdisjoint(old.folder for old in arm.runs.values())

    def nearness(arm: Arm) -> tuple[int, str]:
        above = {parent for old in arm.runs.values() for parent in Path(old.path).parents}
        began = min(old.run_id for old in arm.runs.values())
        return len(above.intersection(Path(run.path).parents)), began if began <= run.run_id else ""

    fitting = [arm for arm in arms if arm.runs.keys().isdisjoint(new) and fits(arm)]
    return fitting[0] if len(fitting) == 1 else max(fitting, key=nearness, default=None)


def _stored_arms(connection: DuckDBPyConnection, model: str) -> list[Arm]:
    arms: dict[str, Arm] = {}
    for name, dataset, task, *run in connection.execute(statement("stored_runs"), {"model": model}).fetchall():
        arms.setdefault(name, Arm(name, is_stored=True)).runs[dataset, task] = TaskRun(*run)
    return list(arms.values())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
