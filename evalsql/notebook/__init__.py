"""What changes when the caller is IPython or Jupyter. Nothing here imports either."""

import sys
from typing import Any

# Those of every query read so far, an analyst's among them.
PARAMETER_NAMES: set[str] = set()


def shell() -> Any:
    """The running IPython, or None."""
    find = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return find() if find else None


def for_caller(message: str) -> str:
    """Messages are written with flags. A notebook's user types keywords."""
    if "--" not in message or shell() is None:
        return message
    from evalsql.notebook.keywords import with_keywords

    return with_keywords(message, PARAMETER_NAMES)


def as_printed(result: object, printer: Any, _cycle: bool) -> None:
    """A `_repr_pretty_` for a result that a notebook should display as it prints."""
    printer.text(for_caller(str(result)))
