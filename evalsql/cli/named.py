"""Commands whose options come from a file: `run NAME`, `show NAME` and `report NAME`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from evalsql.cli.completion import matching, stored_names
from evalsql.cli.options import parameter_options, params_option, queries_option, take_parameters
from evalsql.cli.reading import SHARED
from evalsql.errors import EvalsqlError
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import Parameter
from evalsql.text import holding_notes, one_line, printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

SIDES = ("baseline", "candidate")
# Called with the shared options' values and the parameters given.
Action = Callable[[dict[str, Any], dict[str, Any]], None]


class ParameterCommand(click.Command):
    """A query's or report's parameters, then the shared options. The arms can also be given by position."""

    def __init__(
        self, name: str, help: str, parameters: Mapping[str, Parameter], shared: Sequence[click.Option], action: Action
    ) -> None:
        self._parameters = parameters
        self._own = parameter_options(parameters.values())
        self._sides = [side for side in SIDES if side in parameters]
        self._sides = self._sides or [name for name, each in parameters.items() if each.names == "runs"][:1]
        arguments = [
            click.Argument(
                [f"_{side}"], required=False, metavar=f"[{side.upper()}]", shell_complete=stored_names("arm")
            )
            for side in self._sides
        ]
        shared = [option for option in shared if not (option.name in SHARED and option.name in parameters)]
        options = [*self._own, *shared, params_option(), queries_option()]
        super().__init__(
            name, help=printable(help), params=[*arguments, *options], callback=partial(self._call, action)
        )

    def _call(self, action: Action, /, **values: Any) -> None:
        given = take_parameters(values, self._parameters)
        if self._only_arm_is_candidate(given) and values["_candidate"] is values["candidate"] is None:
            values["_baseline"], values["_candidate"] = None, values["_baseline"]
        for side in self._sides:
            if values[f"_{side}"] is not None:
                if values[side] is not None:
                    raise click.UsageError(f"The {side} is given twice: by position and as --{side}.")
                given[side] = values[f"_{side}"]
        both = {name: given.get(name) for name in SHARED if name in self._parameters}
        with holding_notes():
            action(values | dict.fromkeys(both) | {"_shared": both}, given)

    def _only_arm_is_candidate(self, given: Mapping[str, Any]) -> bool:
        """It is in a gate, and wherever the candidate is the one arm that is still needed."""
        needed = [side for side in self._sides if self._parameters[side].required and side not in given]
        return len(self._sides) == 2 and (self.name == "gate" or needed == ["candidate"])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shared = [
            option for option in self.get_params(ctx) if isinstance(option, click.Option) and option not in self._own
        ]
        for title, options in (("Parameters", self._own), ("Options", shared)):
            if records := [record for option in options if (record := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)


class NamedCommands(click.Group):
    """A group whose subcommands are made on demand from the catalog, which --queries may extend."""

    def __init__(
        self,
        name: str,
        help: str,
        names: Callable[[Catalog], Iterable[str]],
        build: Callable[[Catalog, str], click.Command],
    ) -> None:
        super().__init__(name, help=help, subcommand_metavar="NAME [PARAMETERS]...", options_metavar="")
        self._names, self._build = names, build

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["queries"] = query_folders(args)
        # Options may come before the name: each is followed by its value.
        position = 0
        while position < len(args) and args[position].startswith("-"):
            position += 1 if "=" in args[position] else 2
        return super().parse_args(ctx, args[position : position + 1] + args[:position] + args[position + 1 :])

    def invoke(self, ctx: click.Context) -> Any:
        # Finding a query by its name may give a note already.
        with holding_notes():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names(Catalog(ctx.meta.get("queries", ()))))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # While completing, a broken file is no error and a note would land in the middle of the command line.
        with suppress(EvalsqlError) if ctx.resilient_parsing else nullcontext():
            return self._build(Catalog(ctx.meta.get("queries", ()), notes=not ctx.resilient_parsing), cmd_name)
        return None

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        with suppress(EvalsqlError):
            return matching(self.list_commands(ctx), incomplete)
        return []

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Names"):
            formatter.write_text(one_line(", ".join(self.list_commands(ctx))))


def query_folders(args: Sequence[str]) -> list[str]:
    """The --queries values, which are needed before the other options can be known."""
    separate = [value for flag, value in pairwise(args) if flag == "--queries"]
    return separate + [arg.partition("=")[2] for arg in args if arg.startswith("--queries=")]
