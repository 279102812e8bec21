"""The command line: finds a command, and turns failures into a message and an exit status."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NoReturn

import click

from evalsql.errors import EvalsqlError
from evalsql.query.files.catalog import Catalog
from evalsql.resources import VERSION
from evalsql.text import one_line, printable

BAD_INPUT = 2
# The shell's own statuses for these, so that neither reads as a failed check.
INTERRUPTED = 130
CLOSED_PIPE = 141
LONGEST_CAUSE = 300

# Command to module. A module is imported only when its command runs, to keep start-up short.
COMMANDS = {
    "demo": "demo",
    "compare": "reporting",
    "gate": "gate",
    "peek": "peek",
    "ingest": "ingest",
    "init": "init",
    "run": "queries",
    "list": "queries",
    "show": "queries",
    "sql": "queries",
    "report": "reporting",
    "verify": "verify",
    "audit": "audit",
    "note": "note",
    "log": "log",
    "new": "workbench",
    "check": "workbench",
    "rm": "ingest",
    "mv": "sharing",
    "export": "sharing",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"evalsql.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing and args[0] in Catalog().names():
            ctx.fail(f"{args[0]} is a query. Run it with `evalsql run {args[0]}`.")
        return super().resolve_command(ctx, args)

    # Click would exit with 1, the status of a failed check, so failures are handled before it sees them.
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_on_failure():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with _exit_on_failure():
            super().invoke(ctx)


@contextmanager
def _exit_on_failure() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, SystemExit):
        raise
    except BrokenPipeError:
        # Python would otherwise complain again when it flushes stdout on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(CLOSED_PIPE)
    except KeyboardInterrupt:
        _stop("Interrupted.", INTERRUPTED)
    except (EvalsqlError, OSError) as error:
        _stop(f"Error: {printable(str(error))}", BAD_INPUT)
    except BaseException as error:  # A panic in a Rust library is no Exception.
        cause = one_line(f"{type(error).__name__}: {error}")[:LONGEST_CAUSE]
        _stop(f"Error: evalsql failed unexpectedly ({cause}). Please report this, with the command.", BAD_INPUT)


def _stop(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(message, err=True)
    sys.exit(status)


@click.group(
    "evalsql", cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120}
)
@click.version_option(VERSION)
def cli() -> None:
    """Read per-case eval results: what moved, whether it is noise, and what it costs."""


def main() -> None:
    # A command makes many objects and few cycles, so looking for those often is wasted time.
    gc.set_threshold(100_000)
    try:
        # Click completes a command line before it parses one.
        with _exit_on_failure():
            cli(prog_name="evalsql")
    finally:
        # Otherwise Python walks every object on its way out, which is a tenth of a small command's time.
        gc.freeze()
