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
    # The report opens with a paragraph for each of the month's two events.
    opening = "\n\n".join(history.split("\n\n")[:2])
    page = f"""Here are three invented examples. Each shows a command, and what it prints.

1. A prompt change left a ticket router's score flat. {BASELINE} is the old prompt, {CANDIDATE} is the new one, and
{RERUN} is the old one run again. Each slice is one kind of ticket. This is what the total hides.

$ evalsql compare {BASELINE} {CANDIDATE} --null-arm {RERUN}

{comparison.render("table", colour=output.colour)}
2. One team tuned a prompt against a dev set of 40 cases, and another against 160. Both also kept a holdout, a set
that they never tuned against. Transfer is the share of the gain that showed there too, and so was real.

$ evalsql report burn

{verdicts}

3. A retrieval system was scored every night for a month. This is when it broke, and on which cases.

$ evalsql report history {NAME}

{opening}

To explore the first two examples:

  export EVALSQL_DB={shlex.quote(str(database.path))}
  evalsql run review_queue {BASELINE} {CANDIDATE} --kind regression
  evalsql report burn
  evalsql list

And the third, whose files are in the folder `nightly` beside its database:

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
