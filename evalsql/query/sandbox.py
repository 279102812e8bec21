"""Jinja's sandbox, with bounds on time and memory: a runaway template is an error instead of a hang."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from functools import wraps
from typing import Any

from jinja2 import TemplateRuntimeError, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

MAX_DIGITS = 300
# The estimate of a filter's result is generous, so only a vast one is refused before the filter runs.
MAX_GROWTH = 100_000_000
# Filters and methods whose result can be far larger than their arguments.
_GROWING = frozenset(
    {"batch", "center", "expandtabs", "format", "indent", "join", "ljust", "replace", "rjust", "slice"}
    | {"wordwrap", "zfill"}
)
_FORMAT_WIDTH = re.compile(r"[%:][^%{}\w]{0,4}(?:\d*\.)?(\d{7,}|\*)")


class _CountingGenerator(CodeGenerator):
    """Sends what Jinja's sandbox does not see, loops and `~`, through the environment."""

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        node.iter = nodes.Filter(node.iter, "counted_loop", [], [], None, None, lineno=node.lineno)
        super().visit_For(node, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.sized(")
        super().visit_Concat(node, frame)
        self.write(")")

    def pull_dependencies(self, body: Iterable[nodes.Node]) -> None:
        super().pull_dependencies([*body, nodes.Output([nodes.Filter(None, "counted_loop", [], [], None, None)])])


class Sandbox(SandboxedEnvironment):
    """`max_steps` bounds loop turns and calls together, and `max_size` the length of any text or list."""

    max_steps = 5_000_000
    max_size = 200_000_000
    code_generator_class = _CountingGenerator
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._steps = self._renders = 0
        self.filters |= {name: self._checked(self.filters[name]) for name in _GROWING & self.filters.keys()}
        self.filters["counted_loop"] = self._counted
        self.globals.pop("lipsum")

    @contextmanager
    def rendering(self) -> Iterator[None]:
        """Start a new allowance of steps, which templates rendered on the way share."""
        self._steps, self._renders = self._steps if self._renders else 0, self._renders + 1
        try:
            yield
        finally:
            self._renders -= 1

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._step()
        if isinstance(text := getattr(function, "__self__", None), str) and function.__name__ in _GROWING:
            self._check_growth(function.__name__, [text, *args, *kwargs.values()])
        return super().call(context, function, *args, **kwargs)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if wrapped := super().wrap_str_format(value):
            self._check_growth("format", [value.__self__])
        return wrapped

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            digits = len(str(left)) * right if operator == "**" else len(str(left)) + len(str(right))
            if digits > MAX_DIGITS:
                raise TemplateRuntimeError(f"it makes a number of more than {MAX_DIGITS} digits")
        elif operator == "*" and (isinstance(left, Sized) or isinstance(right, Sized)):
            self._allow(_size(left) * _size(right))
        elif operator == "%":
            self._check_growth("format", [left])
        return self.sized(super().call_binop(context, operator, left, right))

    def concat(self, parts: Iterable[str]) -> str:
        kept, size = [], 0
        for part in parts:
            size += len(part)
            self._allow(size)
            kept.append(part)
        return "".join(kept)

    def sized(self, value: Any) -> Any:
        if isinstance(value, str | list | tuple):
            self._allow(len(value))
        return value

    def _counted(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._step()
            yield item

    def _step(self) -> None:
        self._steps += 1
        if self._steps > self.max_steps:
            raise TemplateRuntimeError(f"it takes more than {self.max_steps:,} loop turns and calls")

    def _allow(self, size: int) -> None:
        if size > self.max_size:
            raise TemplateRuntimeError(f"it makes text or a list more than {self.max_size:,} long")

    def _checked(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            self._check_growth(function.__name__, [*args, *kwargs.values()])
            return self.sized(function(*args, **kwargs))

        return checked

    def _check_growth(self, name: str, arguments: list[Any]) -> None:
        """The result is at most about the product of the two largest arguments, or as wide as a format asks."""
        if name.endswith("format"):
            if isinstance(arguments[0], str) and _FORMAT_WIDTH.search(arguments[0]):
                raise TemplateRuntimeError("it formats a value to an unbounded width")
            return
        *_, second, largest = sorted([1, 1, *map(_size, arguments)])
        if second * largest > MAX_GROWTH:
            self._allow(second * largest)


def _size(value: object) -> int:
    if isinstance(value, int):
        return abs(value)
    return len(value) if isinstance(value, str | list | tuple | range | Mapping) else 1
