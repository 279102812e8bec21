"""Eval harnesses' own result files, recognised by content.

Each harness is a package. Every file is shown to its `__init__`, which therefore imports no reader. That has `wrote`,
and may have `FILE_NAME`: a log too damaged to be known must be refused, not passed over as a stray file in a folder.
"""

import re
from functools import partial
from importlib import import_module
from pathlib import Path

from evalsql.readers.harness_run import Harness, Run
from evalsql.readers.harnesses.head import Head

# Each harness's package and its module with `read`. They are asked in this order, so the loosest signs come last.
_READERS = {
    "helm": ("helm", "run_folders"),
    "lighteval": ("lighteval", "details"),
    "every-eval-ever": ("every_eval_ever", "instance_rows"),
    "swe-bench": ("swe_bench", "run_report"),
    "inspect": ("inspect_ai", "logs"),
    "inspect-samples": ("inspect_samples", "sample_tables"),
    "promptfoo": ("promptfoo", "exports"),
    "lm-eval": ("lm_eval", "samples"),
    "trec": ("trec", "measures"),
}
NAMES = tuple(sorted(_READERS))


def find(path: Path, name: str | None = None, head: Head | None = None) -> Harness | None:
    """The harness with this name or, without one, the harness that wrote the file. None for an ordinary table."""
    name = name or _recognise(head or Head(path))
    return Harness(name, partial(_read, ".".join(_READERS[name]))) if name in _READERS else None


def _recognise(head: Head) -> str | None:
    by_name = None
    for name, (package, _) in _READERS.items():
        signs = import_module(f"{__name__}.{package}")
        if signs.wrote(head):
            return name
        if hasattr(signs, "FILE_NAME") and re.match(signs.FILE_NAME, head.path.name):
            by_name = name
    return by_name


def _read(module: str, path: Path) -> list[Run]:
    from evalsql.readers.harnesses.log_files import at

    read = import_module(f"{__name__}.{module}").read
    with at(path):
        return list(read(path))
