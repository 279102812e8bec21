"""Makes the same seeded calls on the working tree and on a git revision, and exits 1 if any answer differs."""

import argparse
import fcntl
import json
import os
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from textwrap import indent

from benchmarks.differential.calls import worlds
from benchmarks.differential.comparison import differences
from benchmarks.revisions import CACHE, ROOT, unpacked

HERE = Path(__file__).parent
GENERATOR = ("calls.py", "corners.py", "ledgers.py", "results.py", "worker.py", "world.py")
ROUNDS = 12


def digest(text):
    return sha256(text.encode()).hexdigest()[:8]


class Version:
    """One tree of evalsql, in a process of its own."""

    def __init__(self, tree):
        self.database = f"{digest(str(tree))}.duckdb"
        self.process = subprocess.Popen(
            [sys.executable, HERE / "worker.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=CACHE,
            env=os.environ | {"PYTHONPATH": str(tree)},
        )

    def request(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit("A worker stopped."))

    def answers(self, folder, world, calls):
        return self.request(folder=str(folder), database=self.database, setup=world.setup, calls=calls)

    def cpu_seconds(self):
        """Ends the process."""
        self.process.stdin.close()
        usage = os.wait4(self.process.pid, 0)[2]
        return usage.ru_utime + usage.ru_stime


def save(path, text):
    partial = path.with_name(f".{os.getpid()}")
    partial.write_text(text)
    partial.replace(path)


def cached_answers(version, path, world, calls):
    known = json.loads(path.read_text()) if path.exists() else {}
    if wanted := [call for call in calls if call["id"] not in known]:
        known |= version.answers(path.parent, world, wanted)
        save(path, json.dumps(known))
    return known


def command(folder, database, call):
    """The call as a line for the shell."""
    query, parameters, reading = call["query"], dict(call["parameters"]), call.get("reading", {})
    words = query.split() if query.startswith("report ") else ["run", query]
    if query == "audit":
        words = ["audit", parameters.pop("baseline"), parameters.pop("candidate")]
    parameters |= {"from": reading.get("source", []), "db": database}
    parameters["contract"] = [f"{key}={value}" for key, value in reading.get("contract", {}).items()]
    for name, value in parameters.items():
        flag = "--" + name.replace("_", "-")
        words += (
            [flag] if value is True else [f"{flag}={each}" for each in (value if isinstance(value, list) else [value])]
        )
    return f"(cd {shlex.quote(str(folder))} && evalsql {shlex.join(words)})"


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.differential", description=__doc__)
    parser.add_argument("revision")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="Each round calls every query on new data.")
    parser.add_argument("--only", metavar="QUERY,...", help="`sweep` and `burn` stand for the query and the report.")
    parser.add_argument("--examples", type=int, default=2, help="How many to print of each query and kind.")
    return parser.parse_args()


def main():
    given = arguments()
    tree = unpacked(given.revision)
    home = CACHE / f"differential-{tree.name}-{digest(''.join((HERE / name).read_text() for name in GENERATOR))}"
    home.mkdir(exist_ok=True)
    revision, working = Version(tree), Version(ROOT)
    if not (listed := home / "queries.json").exists():
        save(listed, json.dumps(revision.request()))
    queries = json.loads(listed.read_text())
    names = {query.split()[-1] for query in queries}
    only = set(given.only.split(",")) if given.only else names
    if only - names or given.rounds < 1:
        sys.exit(f"--rounds is at least 1, and --only takes: {', '.join(sorted(names))}")

    counts, found, answered_with = defaultdict(Counter), defaultdict(list), defaultdict(set)
    with ThreadPoolExecutor(1) as pool:
        for world, drawn in worlds(given.seed, given.rounds, queries):
            if not (calls := {call["id"]: call for call in drawn if call["query"].split()[-1] in only}):
                continue
            folder = home / f"seed{given.seed}" / world.name
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in world.files.items():
                save(folder / name, text)
            # Runs from several checkouts share the folder, and the revision's database in it.
            with (folder / ".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                pending = pool.submit(cached_answers, revision, folder / "answers.json", world, [*calls.values()])
                new_answers, old_answers = working.answers(folder, world, [*calls.values()]), pending.result()
            for key, new in new_answers.items():
                query, old, call = key.rpartition(" ")[0], old_answers[key], calls.get(key)
                state = "crashed" if "crash" in old else "refused" if "refusal" in old else "answered"
                kinds = differences(old, new, world.scale)
                counts[query].update({state: 1, "differ": bool(kinds)})
                if call and state == "answered":
                    answered_with[query] |= call["parameters"].keys()
                for kind, detail in kinds.items():
                    how = (
                        command(folder, working.database, call)
                        if call
                        else f"{folder}: {world.setup[int(key.split()[-1])]}"
                    )
                    found[query, kind].append(f"{how}\n{indent(detail, '  ')}")

    for (query, kind), examples in sorted(found.items()):
        print(f"## {query}: {kind} ({len(examples)})\n")
        for example in sorted(examples, key=len)[: given.examples]:
            print(example, end="\n\n")
    print(f"{'In the revision':18} answered refused crashed  differ  never answered with")
    for query, count in sorted(counts.items()):
        unseen = [name for name in queries.get(query, ()) if name not in answered_with[query]]
        cells = "".join(f"{count[column]:8}" for column in ("answered", "refused", "crashed", "differ"))
        print(f"{query:19}{cells}  {' '.join(unseen)}".rstrip())
    total = sum(counts.values(), Counter())
    print(f"\n{total['differ']} of {total.total() - total['differ']} calls differ. Data and cached answers: {home}")
    print(
        f"CPU: {revision.cpu_seconds():.0f} s for {given.revision}, {working.cpu_seconds():.0f} s for the working tree."
    )
    print(f"To repeat a line on the revision, set PYTHONPATH={tree} and use --db={revision.database}.")
    sys.exit(bool(found))


main()
