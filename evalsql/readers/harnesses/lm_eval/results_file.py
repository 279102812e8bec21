"""The results file beside lm-eval's samples: the model, its settings, and each task's scoring and totals."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalsql.credentials import masked
from evalsql.readers.harnesses import settings
from evalsql.readers.harnesses.convert import count, number
from evalsql.readers.harnesses.lm_eval import groups
from evalsql.readers.harnesses.log_files import at, existing, load_shared, plain_name

_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?))?")
_RUN_KNOBS = ("model_sha", "batch_size", "random_seed", "numpy_seed", "torch_seed", "fewshot_seed")
_PROMPT_KNOBS = ("chat_template_sha", "system_instruction_sha", "fewshot_as_multiturn")
_TASK_KNOBS = ("generation_kwargs", "repeats", "description", "doc_to_text", "gen_prefix")


@dataclass
class Task:
    """What is known of the task in one samples file. Without a results file, that is only what its name says."""

    arm: str
    name: str | None = None
    run_id: str | None = None
    commit: str | None = None
    # Objects of settings, as the harness wrote them.
    of_model: list[Any] = field(default_factory=list)
    of_task: list[Any] = field(default_factory=list)
    version: str | None = None
    group: str | None = None
    cases: int | None = None
    # The filters' names, in the order of the rows. None without a results file.
    filters: list[str] | None = None
    config: dict[str, Any] = field(default_factory=dict)
    # Each metric's higher_is_better.
    directions: dict[str, Any] = field(default_factory=dict)
    # The metrics of which more is better in some task of the run.
    higher_somewhere: frozenset[str] = frozenset()
    # The task's own figures and those of its groups, by `metric,filter`.
    totals: dict[str, float] = field(default_factory=dict)
    figures: dict[str, list[groups.Figure]] = field(default_factory=dict)
    target_delimiter: str = " "


def describe(samples: Path) -> Task:
    """Find the results file of a samples file, and take its task from it."""
    stem = plain_name(samples)
    named = _SAMPLES_NAME.fullmatch(stem)
    name, time = named.groups() if named else (None, None)
    if path := _results_file(samples.parent, time):
        results = load_shared(path)
        with at(path):
            # Before 0.4.3 the name is `<model args>_<task>`, and both parts hold underscores.
            endings = [task for task in results["results"] if f"_{stem}".endswith(f"_{task}")]
            name = name or max(endings, key=len, default=None)
            if name and name in results["results"]:
                return _task(results, name, time, *_across_tasks(_Shared(results)))
    folder = samples.absolute().parent.name.replace("__", "/")
    return Task(arm=masked(folder if time else stem), name=name if time else None, run_id=time)


def _results_file(folder: Path, time: str | None) -> Path | None:
    if not time:
        return existing(folder / "results.json")
    # An output path that ends in .json puts its own stem in place of `results`.
    renamed = (path for path in folder.glob(f"*_{time}.json*") if not path.name.startswith("samples_"))
    return existing(folder / f"results_{time}.json") or min(renamed, default=None)


@dataclass(frozen=True)
class _Shared:
    """A results file as the key of a cache. It serves every task of its run, and there can be thousands."""

    results: dict[str, Any]

    def __hash__(self) -> int:
        return id(self.results)


@lru_cache(maxsize=2)
def _across_tasks(shared: _Shared) -> tuple[groups.Figures, frozenset[str]]:
    declared = (shared.results.get("higher_is_better") or {}).values()
    higher = frozenset(metric for task in declared for metric, is_higher in (task or {}).items() if is_higher)
    return groups.figures(shared.results), higher


def _task(
    results: dict[str, Any], name: str, time: str | None, figures: groups.Figures, higher: frozenset[str]
) -> Task:
    def of_task(key: str) -> Any:
        return (results.get(key) or {}).get(name) or {}

    task = of_task("configs")
    run = results.get("config") or {}
    model = settings.arguments(run.get("model_args"))
    spelled = ",".join(f"{key}={value}" for key, value in settings.config(settings.portable(model)).items())
    model_name = results.get("model_name")
    date = number(results.get("date"))
    totals = groups.totals_of(of_task("results"))
    return Task(
        arm=settings.arm_name(model_name or spelled or run.get("model") or "model"),
        name=name,
        run_id=time or (f"{datetime.fromtimestamp(date, UTC):%Y-%m-%dT%H-%M-%S.%f}" if date else None),
        commit=settings.commit(results.get("git_hash")),
        of_model=[
            {"backend": run.get("model"), "model_name": None if model_name in model.values() else model_name},
            model,
            settings.arguments(run.get("gen_kwargs")),
            {key: run.get(key) for key in _RUN_KNOBS},
            {key: results.get(key) for key in _PROMPT_KNOBS},
        ],
        of_task=[
            {key: task.get(key) for key in _TASK_KNOBS},
            {"num_fewshot": (results.get("n-shot") or {}).get(name), "limit": run.get("limit")},
            {"lm_eval_version": results.get("lm_eval_version")},
        ],
        version=settings.version((results.get("versions") or {}).get(name)),
        group=next((group for group, tasks in (results.get("group_subtasks") or {}).items() if name in tasks), None),
        cases=count(of_task("n-samples").get("effective")),
        filters=list(dict.fromkeys(str(entry["name"]) for entry in task.get("filter_list") or [])) or ["none"],
        config=task,
        directions=of_task("higher_is_better"),
        higher_somewhere=higher,
        totals=totals,
        figures={key: figures.get((name, key), []) for key in totals},
        target_delimiter=str(task.get("target_delimiter", " ")),
    )
