"""demo."""

import shlex
import tempfile
from pathlib import Path

import click

from evalsql import demo
from evalsql.cli.options import Output
from evalsql.demo.tickets import BASELINE, CANDIDATE, RERUN


@click.command("demo")
def demo_command() -> None:
    """Build a demo database in a temporary folder and show what it finds."""
    database = demo.build(Path(tempfile.mkdtemp(prefix="evalsql-demo-")))
    output = Output("table", None)
    comparison = database.compare(BASELINE, CANDIDATE, null_arm=RERUN)
    # The report opens with a line for each campaign.
    verdicts = database.report("burn").render("table", colour=output.colour).split("\n\n")[0]
    page = f"""A prompt change left a ticket router's score flat. This is what the total hides.

$ evalsql compare {BASELINE} {CANDIDATE} --null-arm {RERUN}

{comparison.render("table", colour=output.colour)}
One team tuned a prompt against 40 cases, and another against 160. This is how much of each gain was real.

$ evalsql report burn

{verdicts}

The demo database is yours to explore:

  export EVALSQL_DB={shlex.quote(str(database.path))}
  evalsql run review_queue {BASELINE} {CANDIDATE} --kind regression
  evalsql report burn
  evalsql list
"""
    with output.open() as out:
        out.write(page.encode())
