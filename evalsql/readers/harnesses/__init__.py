"""Eval harnesses' own result files, recognised by content."""

from functools import partial
from importlib import import_module
from pathlib import Path

from evalsql.readers.harness_run import Harness, Run
from evalsql.readers.harnesses.log_files import at
from evalsql.readers.harnesses.signs import recognise

_MODULES = {
    "every-eval-ever": "every_eval_ever",
    "helm": "helm",
    "inspect": "inspect_log",
    "inspect-samples": "inspect_samples",
    "lighteval": "lighteval",
    "lm-eval": "lm_eval",
    "promptfoo": "promptfoo",
    "swe-bench": "swe_bench",
    "trec": "trec",
}
NAMES: tuple[str, ...] = tuple(_MODULES)


def find(path: Path, name: str | None = None) -> Harness | None:
    """The harness with this name or, without one, the harness that wrote the file. None for an ordinary table."""
    name = name or recognise(path)
    return Harness(name, partial(_read, _MODULES[name])) if name in _MODULES else None


def _read(module: str, path: Path) -> list[Run]:
    read = import_module(f"{__name__}.{module}").read
    with at(path):
        return list(read(path))
