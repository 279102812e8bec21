"""What each metric of one samples file is stored as: its name, dataset, contract and totals."""

import math
from dataclasses import dataclass, field
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.readers.harness_run import MACRO_OVER_TASKS, Home, Run, Total
from evalsql.readers.harnesses import convert, settings
from evalsql.readers.harnesses.corpus import Rebuilt
from evalsql.readers.harnesses.lm_eval import scoring
from evalsql.readers.harnesses.lm_eval.results_file import Task
from evalsql.text import counted

# lm-eval's median is the upper of the two middle scores, and p50 is the lower.
_UPPER_MEDIAN = "p50.0001"


@dataclass
class Metric:
    """One metric under one filter, with what has been seen of it."""

    task: Task
    metric: str
    filter: str
    rows: int = 0
    scored: int = 0
    added: float = 0
    inapplicable: int = 0
    has_numbers: bool = False
    # What cases hold in place of a number, such as a reference and an output, by the sample's position.
    held: dict[int, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        task, self.key = self.task, f"{self.metric},{self.filter}"
        self.scoring = scoring.of_metric(self.metric, self.filter, task.config, task.directions.get(self.metric))
        self.total = task.totals.get(self.key)
        self.placeholder = self.scoring.not_applicable
        self.name = self.numbers_name = self.key.removesuffix(",none")
        self.is_perplexity = self.scoring.aggregation == "perplexity"
        self.expects_lists = self.scoring.aggregation not in scoring.MEANS or self.metric.startswith("inst_level_")
        if self.is_perplexity:
            prefix = "" if self.metric == "perplexity" else f"{self.metric}_"
            self.numbers_name = f"{prefix}log_likelihood,{self.filter}".removesuffix(",none")

    def spelled(self, text: str) -> str | float:
        """NumPy's numbers and booleans are logged as text, but so are a task's own remarks."""
        is_score = text in ("True", "False") or self.has_numbers or self.total is not None
        return number if is_score and (number := convert.spelled_number(text)) is not None else text

    def applies(self, position: int, score: float | None) -> bool:
        """Count a case's score, and say whether it gets a row."""
        if score is not None:
            if score == self.placeholder:
                self.inapplicable += 1
                return False
            self.scored += 1
            self.added += score
        self.rows += 1
        if self.is_perplexity:
            self.held[position] = score
        return True

    def declare_numbers(self, run: Run, cases: int | None) -> None:
        """Declare the rows that hold the logged numbers. `cases` is how many there should be."""
        if self.is_perplexity:
            run.contracts[self.numbers_name] = self._contract(True)
            if self.total:
                run.totals.append(Total(self.numbers_name, -math.log(self.total), self.task.name, cases))
            return
        contract = run.contracts[self.name] = self._contract(self.scoring.higher_is_better)
        if self.scoring.aggregation == "median":
            contract["aggregate"] = _UPPER_MEDIAN
        elif self.scoring.is_custom and self._is_no_mean(cases):
            # The task's direction is that of its own figure, which may fall as the mean rises.
            contract.pop("direction", None)
        self._place(run, cases)

    def rebuild(self, run: Run, cases: int | None, options: int) -> Rebuilt | None:
        """Declare the formula over what cases hold, if there is one."""
        try:
            rebuilt = scoring.rebuilt(self.scoring, list(self.held.values()), self.total, options)
        except EvalsqlError as missing:
            run.notes.append(str(missing))
            return None
        if rebuilt:
            run.contracts[self.name] = self._contract(self.scoring.higher_is_better) | rebuilt.contract
            self._place(run, cases)
        return rebuilt

    def declare_figure(self, run: Run) -> None:
        """Keep the harness's figure for a metric that has no rows."""
        if self.total is not None and self.total != self.placeholder:
            run.contracts[self.name] = self._contract(self.scoring.higher_is_better)
            self._add_totals(run, None)

    def note_inapplicable(self, run: Run) -> None:
        if self.inapplicable:
            cases = f"{counted(self.inapplicable, 'case')} of {self.task.name or 'the task'}"
            run.notes.append(f"'{self.name}' does not apply to {cases}, which lm-eval marks with -1 and leaves out.")

    def _contract(self, higher_is_better: object) -> dict[str, str]:
        return settings.contract(self.task.name, higher_is_better, version=self.task.version, **self.scoring.controls)

    def _is_no_mean(self, cases: int | None) -> bool:
        if self.total is None or not self.scored or self.rows < (cases or 0):
            return False
        mean = self.added / self.scored
        # Some tasks round their figure, or give it as a percentage.
        return min(abs(self.total - mean), abs(self.total / 100 - mean)) > 1e-3

    def _place(self, run: Run, cases: int | None) -> None:
        """A dataset has one definition of a metric, so what is not a plain mean of cases gets a dataset of its own."""
        contract, figures = run.contracts[self.name], self.task.figures.get(self.key, [])
        is_contrary = contract.get("direction") == "lower" and self.metric in self.task.higher_somewhere
        if "formula" in contract or "aggregate" in contract or is_contrary:
            if self.task.name:
                run.datasets[self.name] = self.task.name
        elif figures and len((outermost := figures[0]).tasks) > 1:
            if outermost.aggregate == "macro":
                contract |= MACRO_OVER_TASKS
                run.datasets[self.name] = outermost.group
                run.other_homes[self.name] = Home("default", outermost.tasks)
            elif outermost.aggregate is None:
                run.other_homes[self.name] = Home(outermost.group, outermost.tasks)
        self._add_totals(run, cases)

    def _add_totals(self, run: Run, cases: int | None) -> None:
        if self.total is not None:
            run.totals.append(Total(self.name, self.total, self.task.name, cases))
        run.totals += [figure.total(self.name) for figure in self.task.figures.get(self.key, [])]
