"""What Jinja's sandbox lacks: a template that loops or grows without end is an error instead of a hang."""

from collections.abc import Iterable, Iterator, Sized
from typing import Any

from jinja2 import TemplateRuntimeError, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

MAX_STEPS = 100_000
MAX_SIZE = 2_000_000


class _CountingGenerator(CodeGenerator):
    """Sends loops and `~`, which the sandbox does not see, through the environment."""

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        node.iter = nodes.Call(nodes.EnvironmentAttribute("counted"), [node.iter], [], None, None, lineno=node.lineno)
        super().visit_For(node, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.concat([")
        super().visit_Concat(node, frame)
        self.write("])")


class Bounded(ImmutableSandboxedEnvironment):
    code_generator_class = _CountingGenerator
    intercepted_binops = frozenset({"+", "*", "**"})
    # Loop turns and calls since a query began to render.
    steps = 0

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._step()
        return super().call(context, function, *args, **kwargs)

    def counted(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._step()
            yield item

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(each) if isinstance(each, Sized) else each for each in (left, right)]
        if operator == "**":
            _allow(right * 1000)
        elif isinstance(left, Sized) or isinstance(right, Sized):
            _allow(sum(sizes) if operator == "+" else sizes[0] * sizes[1])
        return super().call_binop(context, operator, left, right)

    def concat(self, parts: Iterable[str]) -> str:
        kept, size = [], 0
        for part in parts:
            _allow(size := size + len(part))
            kept.append(part)
        return "".join(kept)

    def _step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TemplateRuntimeError(f"it takes more than {MAX_STEPS:,} loop turns and calls")


def _allow(size: int) -> None:
    if size > MAX_SIZE:
        raise TemplateRuntimeError(f"it makes a number, text or a list more than {MAX_SIZE:,} long")
