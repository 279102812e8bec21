"""A git revision of evalsql, unpacked so that this Python can run it."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(tempfile.gettempdir(), f"evalsql-benchmarks-{os.getuid()}")
RELEASED = "671c85d"


def git(*arguments):
    run = subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True)
    if run.returncode:
        sys.exit(f"git {' '.join(arguments)}: {run.stderr.decode().strip()}")
    return run.stdout


def unpacked(revision):
    """The folder that holds the revision's files, named after its commit."""
    commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    CACHE.mkdir(mode=0o700, exist_ok=True)
    if CACHE.stat().st_uid != os.getuid():
        sys.exit(f"{CACHE} belongs to another user. Set TMPDIR to a folder of your own.")
    tree = CACHE / commit[:12]
    if not tree.exists():
        partial = Path(tempfile.mkdtemp(dir=CACHE))
        subprocess.run(["tar", "-xC", partial], input=git("archive", commit), check=True)
        compileall.compile_dir(partial / "evalsql", quiet=1)
        partial.rename(tree)
    return tree
