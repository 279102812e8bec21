"""demo."""

import shlex
import tempfile
from pathlib import Path

import click

from evalsql import demo
from evalsql.cli.options import Output
from evalsql.demo.month import BREAKS_ON, NAME
from evalsql.demo.tickets import BASELINE, CANDIDATE, RERUN
from evalsql.errors import EvalsqlError
from evalsql.text import holding_notes, release_notes


@click.command("demo")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def demo_command(folder: Path | None) -> None:
    """Build a demo database in a new folder, by default a temporary one, and show what it finds."""
    database = demo.build(_created(folder) if folder else Path(tempfile.mkdtemp(prefix="evalsql-demo-")))
    output = Output("table", None)
    comparison = database.compare(BASELINE, CANDIDATE, null_arm=RERUN)
    # The report opens with a line for each campaign.
    verdicts = database.report("burn").render("table", colour=output.colour).split("\n\n")[0]
    with holding_notes():
        nightly = demo.stored_month(database.path.parent)
        history = nightly.report("history", format="table", name=NAME).render("table", colour=output.colour)
        release_notes(are_shown=True)
    opening = "\n\n".join(history.split("\n\n")[:4])
    page = f"""A prompt change left a ticket router's score flat. This is what the total hides.

$ evalsql compare {BASELINE} {CANDIDATE} --null-arm {RERUN}

{comparison.render("table", colour=output.colour)}
One team tuned a prompt against 40 cases, and another against 160. This is how much of each gain was real.

$ evalsql report burn

{verdicts}

A retrieval system ran every night for a month, on a suite that grew. This is what happened to it.

$ evalsql report history {NAME}

{opening}

The demo database is yours to explore:

  export EVALSQL_DB={shlex.quote(str(database.path))}
  evalsql run review_queue {BASELINE} {CANDIDATE} --kind regression
  evalsql report burn
  evalsql list

So is the month, whose files are in the folder beside it:

  evalsql report history {NAME} --db {shlex.quote(str(nightly.path))}
  evalsql compare {NAME}@last7 {NAME}@2026-12-{BREAKS_ON} --db {shlex.quote(str(nightly.path))}
"""
    with output.open() as out:
        out.write(page.encode())


def _created(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise EvalsqlError(f"Cannot make the folder {folder}: {error.strerror}. Name a new one.") from None
    return folder.resolve()
