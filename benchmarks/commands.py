"""The commands of a team's daily work, through the CLI and the API, at a usual size and ten times that. One run each.

`python -m benchmarks.commands WORD` times only the commands that hold that word.
"""

import logging
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import duckdb
import numpy

import evalsql
from benchmarks import gate
from benchmarks.data import Shape, described
from benchmarks.history import store_year
from benchmarks.ledger import store_ledger
from benchmarks.timing import EVALSQL, first_call, once
from fixtures.recipes import make as recipes

DATABASE = "results.duckdb"
VOTES = """
select number as id, 'topic-' || hash(number) % 12 as topic, if(swapped, 'new', 'old') as model_a,
    if(swapped, 'old', 'new') as model_b, ['A', 'A', 'B', 'tie'][(hash(number, swapped) % 4)::int + 1] as winner
from range($cases) as cases (number), (values (false), (true)) as orders (swapped)
"""
# People label a tenth of the cases, and overrule the judge on a tenth of those.
LABELS = """
select arm, case_id, if(hash(case_id, arm) % 10 = 0, 1 - score, score) as human
from results where hash(case_id) % 10 = 0
"""
OWNERS = "select distinct case_id, 'tier-' || hash(case_id) % 4 as tier from results"


class Scene(NamedTuple):
    """Commands on one kind of data. `write(folder, size)` makes it, and each command runs in a folder inside that."""

    size: int
    unit: str
    write: Callable
    # Each command, and the Python that does the same.
    commands: dict[str, str]


def connect(folder):
    return evalsql.connect(folder / DATABASE)


def suite(folder, cases):
    random = numpy.random.default_rng(2)
    chances = gate.suite(random, 0.08, cases // sum(gate.SIZES.values()))
    runs = {"old": chances, "same": chances, "broken": gate.broken(random, chances)}
    connect(folder).ingest([gate.night(random, arm, own) for arm, own in runs.items()])


def columns(folder, cases):
    database = connect(folder)
    database.ingest(described(folder, cases))
    owners = duckdb.from_arrow(database.sql(OWNERS))
    owners.to_csv(str(folder / "owners.csv"))
    database.ingest(folder / "owners.csv", into="owners")


def board(folder, arms, cases):
    connect(folder).ingest(Shape(cases, arms=arms, graded=True).write(folder))


def votes(folder, cases):
    connect(folder).ingest(duckdb.sql(VOTES, params={"cases": cases}).to_arrow_table())


def judged(folder, cases):
    database = connect(folder)
    database.ingest(Shape(cases, text=200).write(folder))
    database.ingest(database.sql(LABELS), score="human")


def exported(folder, cases):
    database = connect(folder)
    database.ingest(Shape(cases, arms=12, text=30).write(folder))
    for target in ("theirs.duckdb", "theirs"):
        database.export(folder / target)


def quiz(write, folder, cases):
    """The fixtures' quiz in one tool's format, with its questions asked over and over."""
    asked = list(recipes.answers("old"))
    many = [asked[n % len(asked)]._replace(number=n, question=f"Question {n}?") for n in range(cases)]
    with mock.patch.object(recipes, "answers", lambda _: many):
        write(folder / "tool", "old")


def pair(query, *arms, **parameters):
    """A query on two arms, as a command and as Python."""
    flags = [f"--{name}" if value is True else f"--{name} {value}" for name, value in parameters.items()]
    values = dict(zip(("baseline", "candidate"), arms, strict=False)) | parameters
    return {" ".join(["run", query, *arms, *flags]): f"db.run({query!r}, **{values})"}


GATE = {
    "gate old same --missing drop": "db.gate('old', 'same', missing='drop')",
    "gate old broken --missing drop": "db.gate('old', 'broken', missing='drop')",
    "gate old broken --missing drop -o a.xml": "db.gate('old', 'broken', missing='drop').save('a.xml')",
    "gate old broken --missing drop -o a.html": (
        "db.gate('old', 'broken', missing='drop', format='html').save('a.html')"
    ),
    "compare old broken --missing drop -o a.html": (
        "db.compare('old', 'broken', missing='drop', format='html').save('a.html')"
    ),
}
HISTORY = {"report history rag": "db.report('history', name='rag', format='table')"}
RUNS = {
    **{f"run {query} rag": f"db.run({query!r}, name='rag')" for query in ("history", "shifts", "broken")},
    "run flaky rag": "db.run('flaky', arm='rag')",
    **HISTORY,
    "compare rag@last7 rag@latest": "db.compare('rag@last7', 'rag@latest', format='table')",
    **pair("review_queue", "rag@last7", "rag@latest", new=True),
    "note case-1 Known --status known": "db.note('case-1', 'Known', status='known')",
    "mv rag@latest best": "db.rename('rag@latest', 'best')",
}
COLUMNS = {
    **pair("explain", "arm0", "arm1"),
    "run explain arm0 arm1 --from ../described.parquet": (
        "evalsql.connect(source='../described.parquet').run('explain', baseline='arm0', candidate='arm1')"
    ),
    "peek ../described.parquet": "db.peek('../described.parquet')",
    "ingest ../owners.csv --into teams": "db.ingest('../owners.csv', into='teams')",
    "compare arm0 arm1 --by owners.tier": "db.compare('arm0', 'arm1', by='owners.tier', format='table')",
}
BOARD = {**pair("leaderboard"), "report leaderboard": "db.report('leaderboard', format='table')"}
JUDGED = pair("label_sample", "arm0", "arm1") | pair("agreement") | pair("corrected", "arm0", "arm1")
SHARING = {
    **{f"export {target}": f"db.export({target!r})" for target in ("ours.duckdb", "ours")},
    **{
        f"ingest ../{source} --db new.duckdb": f"evalsql.connect('new.duckdb').ingest('../{source}')"
        for source in ("theirs.duckdb", "theirs")
    },
    "ingest ../theirs.duckdb": "db.ingest('../theirs.duckdb')",
}
INGEST = {"ingest ../tool": "db.ingest('../tool')"}
SCENES = [
    Scene(13_000, "cases of 5 datasets and 4 metrics", suite, GATE),
    Scene(1000, "cases, 365 runs", store_year, RUNS),
    Scene(100, "runs of 2,000 cases", lambda folder, runs: store_year(folder, 2000, runs), HISTORY),
    Scene(10_000, "cases of 20 columns", columns, COLUMNS),
    Scene(40, "arms of 10,000 cases", partial(board, cases=10_000), BOARD),
    Scene(20_000, "cases, 12 arms", lambda folder, cases: board(folder, 12, cases), pair("leaderboard")),
    Scene(10_000, "cases voted on in both orders", votes, pair("preference", "old", "new")),
    Scene(10_000, "cases, a tenth labelled", judged, JUDGED),
    Scene(10_000, "cases, 12 arms", exported, SHARING),
    Scene(1000, "entries", store_ledger, {"log list": "db.log.list()"}),
    *(Scene(1000, f"cases of {write.__name__}", partial(quiz, write), INGEST) for write in recipes.WRITERS),
]


def own_folder(data):
    """A new folder with a copy of the database, since some commands change it."""
    folder = Path(tempfile.mkdtemp(dir=data))
    if (data / DATABASE).exists():
        shutil.copy(data / DATABASE, folder)
    return folder


def timed(scene, size, commands):
    with tempfile.TemporaryDirectory() as name:
        scene.write(data := Path(name), size)
        return [
            f"{once([*EVALSQL, *shlex.split(command)], own_folder(data))} | {first_call(code, own_folder(data))}"
            for command, code in commands.items()
        ]


def main(word=""):
    logging.getLogger("evalsql").setLevel(logging.ERROR)
    print("| Command | Usual size | CLI | API | CLI, ten times | API, ten times |\n|---|---|---:|---:|---:|---:|")
    for scene in SCENES:
        if commands := {command: code for command, code in scene.commands.items() if word in command}:
            sizes = [timed(scene, size, commands) for size in (scene.size, 10 * scene.size)]
            for command, usual, tenfold in zip(commands, *sizes, strict=True):
                shown = command.replace("../", "")
                print(f"| `{shown}` | {scene.size:,} {scene.unit} | {usual} | {tenfold} |", flush=True)
    if word in "demo":
        with tempfile.TemporaryDirectory() as name:
            print(f"| `demo` | | {once([*EVALSQL, 'demo', Path(name, 'demo')])} | | | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
