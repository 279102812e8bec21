"""verify."""

from pathlib import Path
from typing import Any

import click
import duckdb

from evalsql.cli import options
from evalsql.database import connect
from evalsql.output import formats
from evalsql.query.answer import EXIT_STATUS, Answer
from evalsql.text import one_line


@click.command("verify", params=[*options.output_options(formats.FORMATS)])
@click.argument("reports", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="REPORT...")
@click.option("--db", type=options.FILE, help="Also recompute each report from this database. There is no default.")
def verify_command(reports: tuple[Path, ...], db: Path | None, **values: Any) -> None:
    """Check that archived sweep reports add up. Each REPORT is a YAML or JSON file, or a folder of them."""
    from evalsql.verify import verify

    output = options.take_output(values, formats.FORMATS)
    output.protect(connect(db), *reports)
    checked = verify(reports, connect(db) if db else None)
    rows = checked.to_pylist()
    with output.open() as out:
        if output.format == "table":
            out.write("".join(one_line(_line(row, db)) + "\n" for row in rows).encode())
        else:
            formats.write(Answer(duckdb.connect().from_arrow(checked)), output.format, out)
    statuses = {row["status"] for row in rows}
    click.get_current_context().exit(next(code for status, code in EXIT_STATUS.items() if status in statuses))


def _line(row: dict[str, str], db: Path | None) -> str:
    if row["status"] != "pass":
        return f"{row['status'].upper()}  {row['file']}: {row['field']} {row['problem']}"
    return f"PASS  {row['file']}: it closes" + (f", and comes out again from {db}" if db else "")
