"""The options that commands share, and the options that a query's parameters become."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

import click

from evalsql.cli.completion import stored_names
from evalsql.cli.reading import reading_options, take_read_options
from evalsql.database import Database, connect
from evalsql.location import DEFAULT_DATABASE
from evalsql.metrics.fields import FIELDS, spelled
from evalsql.output import saving
from evalsql.query.files.catalog import Catalog
from evalsql.query.files.parameters import MetricOption, Parameter, read_values
from evalsql.text import printable, release_notes

FILE = click.Path(dir_okay=False, path_type=Path)
_DATABASE: dict[str, Any] = {
    "type": FILE,
    "envvar": "EVALSQL_DB",
    "help": f"The database. Default: EVALSQL_DB, the project's, else {DEFAULT_DATABASE}.",
}
database_option = click.option("--db", **_DATABASE)


def queries_option() -> click.Option:
    return click.Option(["--queries"], multiple=True, metavar="DIR", help="Another folder of query files. Repeatable.")


def params_option() -> click.Option:
    return click.Option(["--params"], type=FILE, metavar="FILE.toml", help="Parameter values from a file. Flags win.")


def data_options() -> list[click.Option]:
    """Where the results are; `take_database` reads them."""
    return [
        click.Option(["--db"], **_DATABASE),
        click.Option(["--from"], multiple=True, metavar="PATH", help="Query result files in place. Repeatable."),
        *reading_options,
        click.Option(["--spark"], metavar="URL", help="Scan the --from Parquet, or --table, on Spark."),
        click.Option(["--table"], metavar="NAME", help="A Spark table of results."),
    ]


def take_database(values: dict[str, Any], catalog: Catalog | None = None) -> Database:
    """Remove the data options, and --queries, from a command's values. A catalog that is given is not read again."""
    database = connect(
        values.pop("db"),
        source=values.pop("from"),
        queries=values.pop("queries", ()),
        spark=values.pop("spark"),
        table=values.pop("table"),
        **asdict(take_read_options(values)),
    )
    return Database(database.location, lambda: catalog) if catalog else database


def output_options(formats: Sequence[str]) -> list[click.Option]:
    """Where the output goes; `take_output` reads them."""
    return [
        click.Option(["--format"], type=click.Choice(formats), help=f"Default: {formats[0]}."),
        click.Option(["-o", "--output"], type=FILE, help="Write to this file, in the format of its extension."),
    ]


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None

    @property
    def colour(self) -> bool:
        return self.path is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def protect(self, database: Database, *inputs: object) -> None:
        """Refuse to write over the database, the files it reads in place, or these other inputs."""
        if self.path:
            saving.refuse_overwrite(self.path, [database.path, *database.location.sources, *inputs])

    @contextmanager
    def open(self, *, shows_notes: bool = False) -> Iterator[BinaryIO]:
        """Notes go to stderr too, unless the user would then read them twice."""
        is_read = self.path is None and (self.format == "table" or sys.stdout.isatty())
        release_notes(are_shown=shows_notes and is_read)
        if self.path:
            with saving.atomically(self.path) as out:
                yield out
        else:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()


def take_output(values: dict[str, Any], formats: Sequence[str]) -> Output:
    path = values.pop("output")
    return Output(saving.choose_format(values.pop("format"), path, formats), path)


def parameter_options(parameters: Iterable[Parameter]) -> list[click.Option]:
    """Typed options, the required ones first. Defaults and bounds are left to the API, which applies them once."""
    return [_option(parameter) for parameter in sorted(parameters, key=lambda each: not each.required)]


def _option(parameter: Parameter) -> click.Option:
    default = ",".join(parameter.default) if isinstance(parameter.default, tuple) else parameter.default
    facts = [
        "required" if parameter.required else "",
        f"default: {default}" if default not in (None, "") and default is not False else "",
        parameter.bounds.removeprefix("of "),
    ]
    described = printable(f"{parameter.help}  [{'; '.join(filter(None, facts))}]".removesuffix("  []"))
    if parameter.type == "bool":
        flags = f"{parameter.flag}/--no-{parameter.flag[2:]}" if parameter.default else parameter.flag
        return click.Option([flags, parameter.name], is_flag=True, default=None, help=described)
    if isinstance(parameter, MetricOption):
        return click.Option(
            [parameter.flag], multiple=True, metavar=f"[NAME=]{FIELDS[parameter.name].metavar}", help=described
        )
    if parameter.delta or any(choice.endswith("}") for choice in parameter.choices):
        metavar = "DELTA" if parameter.delta else f"[{'|'.join(spelled(parameter.choices))}]"
        return click.Option([parameter.flag, parameter.name], metavar=metavar, help=described)
    types = {"int": click.INT, "float": click.FLOAT, "choice": click.Choice(parameter.choices)}
    if parameter.type in ("date", "timestamp", "column"):
        metavar = f"[{'|'.join(parameter.choices)}]" if parameter.choices else parameter.type.upper()
        return click.Option([parameter.flag, parameter.name], metavar=metavar, help=described)
    return click.Option(
        [parameter.flag, parameter.name],
        type=click.Path(readable=False) if parameter.takes_file else types.get(parameter.type, click.STRING),
        multiple=parameter.type == "list" or bool(parameter.joined_by),
        metavar="A,B,..."
        if parameter.type == "list"
        else "FILE"
        if parameter.takes_file
        else parameter.names.upper() or None,
        help=described,
        shell_complete=stored_names(parameter.names),
    )


def take_parameters(values: dict[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values from --params, overridden by those given as flags."""
    given = read_values(values["params"], parameters) if values.get("params") else {}
    for name, parameter in parameters.items():
        if (value := values.get(name)) not in (None, ()):
            given[name] = ",".join(value) if parameter.type == "list" else value
    return given
