"""Moves a group of tasks to the dataset in which other arms hold it, so that the arms pair.

A group whose tasks weigh the same is a dataset of its own. But a log whose tasks all tie does not show how they are
weighed, and earlier versions stored every task in the default dataset.
"""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from evalsql.ingest.summaries import Summary
from evalsql.readers.harness_run import MACRO_OVER_TASKS

_STORED = "select distinct dataset, metric, task from _task_contracts join _series using (series_key)"


def join_other_arms(summaries: Sequence[Summary], connection: DuckDBPyConnection) -> None:
    homes = {
        summary: (run, home)
        for summary in summaries
        if (run := summary.origin.run) and (home := run.other_homes.get(summary.names.metric))
    }
    if not homes:
        return
    stored = connection.execute(_STORED).fetchall()
    settled = set(stored)
    # Into a group's own dataset first, since that is the better place.
    for to_default in (False, True):
        tasks: dict[tuple[str, str], set[str | None]] = defaultdict(set)
        for dataset, metric, task in (*stored, *((*each.names[1:], each.task) for each in summaries)):
            tasks[dataset, metric].add(task)
        for summary, (run, home) in homes.items():
            _, dataset, metric = summary.names
            there = tasks[home.dataset, metric]
            if (home.dataset == "default") != to_default or not there or not there.issubset(home.tasks):
                continue
            if not to_default:
                run.contracts[metric] |= MACRO_OVER_TASKS
            if not to_default or (dataset, metric, summary.task) not in settled:
                summary.rename(dataset=home.dataset)
