"""Keeps each figure that a harness reported, with its recount. Owners shorten logs, so a difference is no refusal."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from math import isfinite
from statistics import fmean

from evalsql.errors import listing
from evalsql.ingest.recount import OF_ARMS, OF_FILES, Method, Part, Recount, method_of, recount
from evalsql.ingest.series import Incoming
from evalsql.ingest.sql_files import statement
from evalsql.ingest.summaries import Summary
from evalsql.query.arm_notes import ArmNote, tell
from evalsql.readers.harness_run import Total
from evalsql.readers.staging.loading import write_rows
from evalsql.readers.staging.staged_table import RowOrigin
from evalsql.store.records import records
from evalsql.text import aside, counted


@dataclass
class Figure:
    """A row of `_totals`, which the migration describes."""

    arm: str
    dataset: str
    metric: str
    task: str | None
    task_group: str | None
    tasks: list[str | None]
    source: str | None
    method: str
    tolerance: float
    reported: float
    reported_cases: int | None
    has_rows: bool = False
    recount: float | None = None
    agrees: bool | None = None
    problem: str | None = None

    @property
    def name(self) -> tuple[str | None, ...]:
        return self.arm, self.dataset, self.metric, self.task, self.task_group

    @property
    def by_value(self) -> tuple[object, ...]:
        return self.name, self.reported, self.reported_cases, self.problem

    @property
    def weights(self) -> list[float]:
        return list(json.loads(self.method).get("weights", ()))

    def judge(self, found: Recount, absent: Sequence[str] = ()) -> None:
        subject = self.metric + (f" on {name}" if (name := self.task_group or self.task) else "")
        self.recount = self.agrees = self.problem = None
        if absent and self.has_rows:
            self.problem = f"The harness's figure for {subject} also covers {listing(absent)}, which was not read."
        elif self.has_rows and json.loads(self.method)["aggregate"] != "auroc":
            self.recount, slack = found.value, self.tolerance * max(1, abs(self.reported))
            is_close = found.value is not None and abs(found.value - self.reported) <= slack
            self.agrees = is_close and self.reported_cases in (None, found.cases, found.scored_cases)
        if self.agrees is False:
            extent = counted(len(self.tasks), "task") if self.weights else counted(found.cases, "case")
            over = "" if self.reported_cases is None else f" over {counted(self.reported_cases, 'case')}"
            self.problem = (
                f"The recount of {subject} gives {'no score' if found.value is None else format(found.value, '.6g')} "
                f"over {extent}, but the harness reported {self.reported:.6g}{over}."
            )


def record_totals(incoming: Incoming, origins: Sequence[RowOrigin], *, replace: bool = False) -> list[Figure]:
    """Call it once the rows are in `_results`. Gives the figures that were recounted."""
    connection = incoming.connection
    if replace:
        connection.execute(statement("drop_replaced_totals"))
    if not any(origin.run for origin in origins):
        return []
    placed = list(_placed(incoming, origins))
    own = [(figure, parts) for figure, parts in placed if figure.source]
    for (figure, _), found in zip(own, _recount(incoming, own, OF_FILES), strict=True):
        figure.judge(found)
    arms = [sorted({names.arm for names in incoming.names.values()})]
    stored = [Figure(**row) for row in records(connection, "from _totals where arm in ?", arms)]
    new = [figure for figure, _ in placed]
    figures = _merged(stored, new)
    groups = [figure for figure in figures if not figure.source]
    _judge_groups(incoming, [each for each in groups if not each.weights])
    _judge_means_of_tasks([each for each in groups if each.weights], figures)
    connection.execute("delete from _totals where arm in ?", arms)
    write_rows(connection, "insert into _totals {}", [asdict(figure) for figure in figures], like="_totals")
    fresh = set(map(id, [*new, *groups]))
    return [figure for figure in figures if id(figure) in fresh]


def tell_recount(figures: Sequence[Figure]) -> None:
    tell([ArmNote(each.arm, each.dataset, each.metric, each.problem) for each in figures if each.problem])
    if agreed := sum(each.agrees is True for each in figures):
        aside(f"The recount agrees with {counted(agreed, 'total')} that the harness reported.")


def _recount(incoming: Incoming, wanted: Sequence[tuple[Figure, set[Part]]], rows: str) -> list[Recount]:
    return recount(incoming.connection, [(Method(**json.loads(each.method)), parts) for each, parts in wanted], rows)


def _merged(stored: Sequence[Figure], new: Sequence[Figure]) -> list[Figure]:
    """A figure comes again with its file, or with a copy of it. The shards of a task each have their own."""
    by_value = {each.by_value: each for each in new}
    sources = {(each.name, each.source) for each in new}
    kept = [each for each in stored if each.by_value not in by_value and (each.name, each.source) not in sources]
    return [*kept, *by_value.values()]


def _placed(incoming: Incoming, origins: Sequence[RowOrigin]) -> Iterator[tuple[Figure, set[Part]]]:
    """Each total under the names that its run is stored by, with the rows of its own file that it covers."""
    by_origin: dict[RowOrigin, list[Summary]] = defaultdict(list)
    # A figure with no rows goes under the first dataset of its task, which must not be left to chance.
    summaries = sorted(incoming.summaries, key=lambda each: (each.names.dataset != "default", each.names))
    for summary in summaries:
        by_origin[summary.origin].append(summary)
    seen: set[tuple[str, Total]] = set()
    for origin in origins:
        if not (run := origin.run) or not run.totals:
            continue
        own = by_origin[origin]
        # A task that has only totals goes with the other tasks of its run.
        beside = own or [
            each
            for each in summaries
            if (other := each.origin.run) and (other.arm, other.run_id) == (run.arm, run.run_id)
        ]
        if beside:
            arm = [each for each in summaries if each.names.arm == beside[0].names.arm]
            has_own_slices = "slice" not in beside[0].table.mapped
            for total in run.totals:
                # Each of a group's files, of which there can be thousands, gives the group's figure.
                if total.weights:
                    if (given := (beside[0].names.arm, total)) in seen:
                        continue
                    seen.add(given)
                if isfinite(total.mean) and (has_own_slices or not total.slice):
                    yield _figure(incoming, total, origin, own, beside + arm)


def _figure(
    incoming: Incoming, total: Total, origin: RowOrigin, own: Sequence[Summary], arm: Sequence[Summary]
) -> tuple[Figure, set[Part]]:
    held = dict.fromkeys(each.task for each in own)
    tasks = list(total.tasks or ([total.task] if total.task else held))
    spans_files = bool(total.tasks) and not held.keys() >= set(tasks)
    of_metric = [each for each in (arm if spans_files else own) if each.names.metric == total.metric]
    covered = [each for each in of_metric if each.task in tasks]
    first = (covered or of_metric or [each for each in own if each.task in tasks] or arm)[0]
    contract = first.origin.run.contracts.get(total.metric, {}) if first.origin.run else {}
    method = method_of(total, contract, has_own_slices="slice" not in first.table.mapped)
    figure = Figure(
        *first.names._replace(metric=total.metric),
        task=tasks[0] if len(tasks) == 1 and not total.tasks else total.task,
        task_group=total.group or total.slice or (", ".join(total.tasks) or None),
        tasks=tasks,
        source=None if spans_files else sha256(origin.file.location.encode(errors="replace")).hexdigest(),
        method=json.dumps(method._asdict() | ({"weights": total.weights} if total.weights else {})),
        tolerance=total.tolerance,
        reported=total.mean,
        reported_cases=total.cases,
        has_rows=bool(of_metric),
    )
    scope = f"{incoming.tables.index(first.table)}/{first.origin_index}"
    return figure, {Part(scope, each.series_key, each.task, total.slice) for each in covered}


def _judge_means_of_tasks(groups: Sequence[Figure], figures: Sequence[Figure]) -> None:
    """Such a group's tasks may each have a formula of their own, so it is recounted from their recounts."""
    of_task = {(each.arm, each.metric, each.task): each for each in figures if each.source and not each.task_group}
    for group in groups:
        members = {task: of_task.get((group.arm, group.metric, task)) for task in group.tasks}
        read = [each for each in members.values() if each]
        values = [each.recount for each in read if each.recount is not None]
        group.has_rows = all(each.has_rows for each in read)
        mean = fmean(values, group.weights) if len(values) == len(members) else None
        group.judge(Recount(mean), absent=[task for task, each in members.items() if task and not each])


def _judge_groups(incoming: Incoming, groups: Sequence[Figure]) -> None:
    """A group's tasks may lie in several files, and come in several ingests, so it is recounted from its whole arm."""
    if not groups:
        return
    held: dict[tuple[str, str | None], dict[tuple[str, str], int]] = defaultdict(dict)
    arms = sorted({each.arm for each in groups})
    for arm, task, dataset, metric, key in incoming.connection.execute(statement("held_tasks"), [arms]).fetchall():
        held[arm, task][dataset, metric] = key
    wanted = []
    for group in groups:
        parts = set()
        for task in group.tasks:
            keys = {dataset: key for (dataset, metric), key in held[group.arm, task].items() if metric == group.metric}
            if keys:
                parts.add(Part("", keys.get(group.dataset, min(keys.values())), task))
        group.has_rows = bool(parts)
        wanted.append((group, parts))
    for group, found in zip(groups, _recount(incoming, wanted, OF_ARMS), strict=True):
        group.judge(found, absent=[task for task in group.tasks if task and not held[group.arm, task]])
