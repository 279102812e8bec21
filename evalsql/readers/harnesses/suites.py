"""A metric has one definition in a dataset, so tasks that define it otherwise go to datasets of their own."""

from collections import defaultdict
from collections.abc import Iterable

from evalsql.readers.harness_run import MACRO_OVER_TASKS, Run

# Each field of a definition, with the value that needs no dataset of its own.
_USUAL = {"direction": "higher", "reduce": "mean", "aggregate": "mean", "formula": None, "cluster": None}


def arrange(runs: Iterable[Run]) -> None:
    """Settle what depends on the other runs that were read."""
    by_arm: dict[tuple[str, str | None], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if run.suite:
            by_arm[run.arm, run.dataset][run.suite].append(run)
    apart = set()
    for suites in by_arm.values():
        for members in suites.values():
            _weigh_equally(members)
        apart |= _unlike_the_rest(suites)
    # In every arm, so that the arms still pair.
    for suites in by_arm.values():
        for run in (run for suite in apart & suites.keys() for run in suites[suite]):
            run.dataset = "/".join(filter(None, (run.suite, run.dataset)))


def _weigh_equally(members: list[Run]) -> None:
    if members[0].is_suite_macro and len({frozenset(run.task_config) for run in members}) > 1:
        for contract in (contract for run in members for contract in run.contracts.values()):
            contract |= MACRO_OVER_TASKS


def _unlike_the_rest(suites: dict[str, list[Run]]) -> set[str]:
    declared: dict[tuple[str, str], set[tuple[str, str | None]]] = defaultdict(set)
    for suite, members in suites.items():
        for metric, contract in (each for run in members for each in run.contracts.items()):
            for field, usual in _USUAL.items():
                declared[metric, field].add((suite, contract.get(field, usual)))
    apart = set()
    for (_, field), stated in declared.items():
        unusual = {suite for suite, value in stated if value != _USUAL[field]}
        # A macro average would weigh the slices of any other suite as its own.
        if len({suite if field == "aggregate" else value for suite, value in stated}) > 1:
            apart |= unusual
    return apart
