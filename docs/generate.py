"""Writes reference.md from the commands' options and the queries' headers: python docs/generate.py"""

import os
import tempfile
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import click

from evalsql import store
from evalsql.cli import cli
from evalsql.cli.named import NamedCommands
from evalsql.query.compiling.compiler import Compiler
from evalsql.query.files.catalog import Catalog, builtin_functions
from evalsql.workbench.binding import Binder
from evalsql.workbench.branches import branches

REFERENCE = Path(__file__).resolve().with_name("reference.md")
# An option that this many entries have, with the same help, is described once.
SHARED_BY = 3
INTRODUCTION = """\
# Reference

`python docs/generate.py` writes this page from the commands and the query headers.

Exit status: 0 done or passed; 1 a check failed; 2 bad input or a refused comparison; 3 a check lacked the evidence to
decide. Where there is a `--baseline` or a `--candidate`, it can also be given by position.
"""


@dataclass(frozen=True)
class Option:
    flag: str
    usage: str
    help: str


@dataclass(frozen=True)
class Entry:
    section: str
    title: str
    help: str
    options: list[Option]


def options_of(command):
    context = click.Context(command)
    return [
        Option(max(option.opts, key=len), *record)
        for option in command.params
        if isinstance(option, click.Option) and (record := option.get_help_record(context))
    ]


def commands(group, prefix="evalsql"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command, title = group.get_command(context, name), f"{prefix} {name}"
        if isinstance(command, click.Group) and not isinstance(command, NamedCommands):
            yield from commands(command, title)
            continue
        usage = [piece for piece in command.collect_usage_pieces(context) if piece not in ("", "[OPTIONS]")]
        options = options_of(command)
        if name == "run":
            options = common_options([command.get_command(context, query) for query in Catalog().names()])
        yield Entry("Commands", " ".join([title, *usage]), command.help, options)


def common_options(several):
    first, *others = map(options_of, several)
    return [option for option in first if all(option in other for other in others)]


def reports():
    context = click.Context(cli)
    group = cli.get_command(context, "report")
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield Entry("Reports", f"report {name}", command.help, options_of(command))


def queries():
    catalog, context = Catalog(), click.Context(cli)
    run = cli.get_command(context, "run")
    with store.empty() as connection:
        binder = Binder(connection)
        compiler = Compiler(catalog, binder)
        for name in sorted(catalog.names(), key=lambda name: catalog.builtin_files[name].parent.name):
            step = catalog.root(name)
            parameters = catalog.parameters(step)
            columns = binder.columns(compiler.relation(step, branches(step.query, parameters)[-1]))
            kind = " It is a check: `status` sets the exit status." if step.query.check else ""
            flags = {parameter.flag for parameter in parameters.values()}
            yield Entry(
                f"Queries: {step.query.path.parent.name}",
                name,
                f"{step.query.help}{kind}\n\nColumns: {', '.join(f'`{column}`' for column in columns)}.",
                [option for option in options_of(run.get_command(context, name)) if option.flag in flags],
            )


def shared_options(entries):
    """For each flag, its commonest meaning. Any other meaning is described where it applies."""
    shared = {}
    for option, uses in Counter(option for entry in entries for option in entry.options).most_common():
        if uses >= SHARED_BY:
            shared.setdefault(option.flag, option)
    return [shared[flag] for flag in sorted(shared)]


def table(options):
    rows = [(f"`{option.usage}`", " ".join(option.help.split())) for option in options]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| Option | Meaning |", "|---|---|", *lines])


def blocks(entries):
    shared = shared_options(entries)
    for section, members in groupby(entries, lambda entry: entry.section):
        yield f"## {section}"
        for entry in members:
            yield f"### `{entry.title}`"
            yield "\n".join(line.strip() for line in entry.help.replace("\b\n", "").strip().splitlines())
            if own := [option for option in entry.options if option not in shared]:
                yield table(own)
            if flags := [f"`{option.flag}`" for option in entry.options if option in shared]:
                yield f"[Shared](#shared-options): {', '.join(flags)}."
    yield "## Functions"
    yield "Any query can call these, and so can `evalsql sql`. Those that give rows take a table or a CTE by name."
    for topic, members in groupby(builtin_functions().values(), lambda function: function.path.stem):
        rows = [f"| `{each.signature}` | {each.help} |" for each in members if not each.name.startswith("_")]
        yield "\n".join([f"| In `{topic}.sql` | Gives |", "|---|---|", *rows])
    yield "## Shared options"
    yield table(shared)


def reference():
    # In an empty folder, nobody's own queries get in.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        entries = [*commands(cli), *reports(), *queries()]
    return "\n\n".join([INTRODUCTION.strip(), *blocks(entries)]) + "\n"


if __name__ == "__main__":
    os.environ.pop("EVALSQL_PATH", None)
    REFERENCE.write_text(reference(), encoding="utf-8")
