"""What a harness reader hands to the normalising step."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError

# One score of one case, by field. It has `case_id`, `metric` and `score`; any other that is absent is stored as NULL.
Row = dict[str, Any]
# The contract of a headline that is the plain mean of its tasks, however their cases are sliced.
MACRO_OVER_TASKS = {"aggregate": "macro", "weigh": "task"}


class NoScores(EvalsqlError):
    """A sound file with nothing to compare. In a folder it is passed over, with a note unless it is `quiet`."""

    def __init__(self, message: str, quiet: bool = False, instead: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.quiet = quiet
        # What to read in its place if the user named it, as the samples behind a file of totals.
        self.instead = instead


class LastResort(NoScores):
    """A file that tools leave behind unasked, in a folder that may hold results of another kind."""


@dataclass(frozen=True)
class Total:
    """The harness's own figure for one metric, which ingest recounts as the run's contract defines the metric.

    If the metric has no rows, the figure cannot be rebuilt, and is only shown.
    """

    metric: str
    mean: float
    task: str | None = None
    cases: int | None = None
    tolerance: float = 1e-6
    # The mean is over rows, with repeats not reduced per case first.
    over_rows: bool = False
    # For a figure over several tasks: those tasks, and the harness's name for them. Without `task` or `tasks`, it
    # covers every row of the metric.
    tasks: tuple[str, ...] = ()
    group: str | None = None
    # 'macro' or 'mean', where this figure weighs its tasks otherwise than the contract's `aggregate` does.
    aggregate: str | None = None
    # Where the figure is a mean of these tasks' own figures, however each is defined: the weight of each task.
    weights: tuple[float, ...] = ()
    # For a figure over one slice of a task.
    slice: str | None = None


@dataclass(frozen=True)
class Home:
    """Another dataset for a group of tasks, which it joins if other arms hold it there with no other task."""

    dataset: str
    tasks: tuple[str, ...]


@dataclass
class Run:
    """One arm's results in one file.

    `rows` is read once, first, so a streaming reader may fill the other fields as it goes.
    """

    arm: str
    rows: Iterable[Row]
    # Runs of one model that share a task and differ in run id are different arms.
    run_id: str | None = None
    dataset: str | None = None
    # Of the code that ran. The run's time is read from `run_id`.
    commit: str | None = None
    # By metric, where one has a dataset apart from the run's.
    datasets: dict[str, str] = field(default_factory=dict)
    other_homes: dict[str, Home] = field(default_factory=dict)
    # The model's settings, with its full path or id. Nothing that varies by task or is incidental to a run.
    config: dict[str, Any] = field(default_factory=dict)
    # Task to that task's own settings.
    task_config: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Metric to contract field to value.
    contracts: dict[str, dict[str, str]] = field(default_factory=dict)
    totals: list[Total] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The tasks that the harness reports together. They become a dataset if others define a metric otherwise.
    suite: str | None = None
    # Whether the harness's figure for the suite is the plain mean of its runs' figures.
    is_suite_macro: bool = False
    # A file that holds this run too. Where both are given, only that one is read.
    successor: Path | None = None
    # The file or folder that the arm is named after, where the content names none.
    place: Path | None = None
    # The harness's other files and folders, which hold no results.
    companions: Sequence[Path] = ()
    # The name of the recipe that read it.
    recipe: str | None = None


@dataclass(frozen=True)
class Harness:
    """A harness's format. `read` raises NoScores for a companion file, such as totals or settings."""

    name: str
    read: Callable[[Path], list[Run]]
    # What messages call it: a harness, a recipe, or another package's reader.
    kind: str = "harness"
    # In a folder, the file is read only if nothing else there holds results.
    is_last_resort: bool = False
    # It takes the file even where options name columns, because no mapping of them would be right.
    insists: bool = False
