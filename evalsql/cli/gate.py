"""gate."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from evalsql.cli import options
from evalsql.cli.named import ParameterCommand
from evalsql.gate import Decision, definition_of
from evalsql.output import saving
from evalsql.query.answer import EXIT_STATUS
from evalsql.query.files.catalog import Catalog


def _action(catalog: Catalog, values: dict[str, Any], given: dict[str, Any]) -> None:
    database = options.take_database(values, None if values["queries"] else catalog)
    outputs = _outputs(values["format"], values["output"])
    for output in outputs:
        output.protect(database, values["params"], values["policy"], *given.values())
    has_page = any(output.format == "html" for output in outputs)
    decision = database.gate(policy=values["policy"], format="html" if has_page else "table", **given)
    # Whoever reads the log of a CI job needs the decision too.
    shown = [] if outputs[0].path is None else [options.Output("table", None)]
    for output in [*shown, *outputs]:
        text = decision.render(output.format, colour=output.colour)
        with output.open(shows_notes=True) as out:
            out.write(text.encode())
    click.get_current_context().exit(EXIT_STATUS[decision.status])


def _outputs(named: str | None, paths: tuple[Path, ...]) -> list[options.Output]:
    return [options.Output(saving.choose_format(named, path, Decision.FORMATS), path) for path in paths or [None]]


_SHARED = [
    click.Option(["--policy"], type=options.FILE, metavar="FILE.toml", help="Rules, over the project's. Flags win."),
    *options.data_options(),
    options.output_options(Decision.FORMATS)[0],
    click.Option(
        ["-o", "--output"], type=options.FILE, multiple=True, help="Also write .md, .xml, .html or .json. Repeatable."
    ),
]


def __getattr__(name: str) -> click.Command:
    """`gate_command` reads the project and the query files, so it is made only when asked for."""
    if name != "gate_command":
        raise AttributeError(name)
    catalog = Catalog()
    definition = definition_of(catalog)
    return ParameterCommand("gate", definition.help, definition.parameters, _SHARED, partial(_action, catalog))
