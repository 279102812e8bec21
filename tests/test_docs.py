"""The manual's commands run as written and print what it shows, its links lead somewhere, and its reference is current.

A `text` block straight after an `sh` block is part of its output: `...` skips some, and lines may be wrapped anew.
Run as a script, this file runs one page's blocks in the working folder.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)(`{3,})(\w*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
SET_UP = re.compile(r"^(make|pip|python3? -m pip)( .*)?$", re.MULTILINE)
EXITS = re.compile(r"\s+# exits (\d+)$", re.MULTILINE)
# 141 is what a command gets when `head` closes its pipe. The state that a block leaves is the next block's.
PRELUDE = """set -o pipefail
trap 's=$?; [ $s = 141 ] || { echo "exit $s from: $BASH_COMMAND" >&2; exit 1; }' ERR
expect() { [ "$1" = "$2" ] || { echo "exit $1 on line ${BASH_LINENO[0]}, expected $2" >&2; exit 1; }; }
"""


def run_shell(code):
    """Gives what it printed."""
    script = EXITS.sub(r" && s=0 || s=$?; expect $s \1", SET_UP.sub("", code))
    with tempfile.NamedTemporaryFile() as state:
        ending = f"\nenv -0 > {state.name}"
        command = ["bash", "-c", PRELUDE + script + ending]
        result = subprocess.run(command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, text=True, check=False)
        if result.returncode:
            sys.exit(f"{result.stdout}\nin this block:\n{code}")
        environment = dict(entry.split("=", 1) for entry in state.read().decode().split("\0") if entry)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(environment["PWD"])
    return result.stdout


def check_output(shown, printed):
    rest = " ".join(printed.split())
    for part in filter(None, (" ".join(part.split()) for part in shown.split("..."))):
        _, found, rest = rest.partition(part)
        if not found:
            sys.exit(f"{printed}\nwas printed, but the page shows:\n{part}")


def run_blocks(page):
    names = {"__name__": "__main__"}
    text = page.read_text(encoding="utf-8")
    printed, printed_at = "", None
    for block in BLOCK.finditer(text):
        indent, _, language, indented = block.groups()
        code = re.sub(f"(?m)^{indent}", "", indented)
        if language == "sh":
            printed, printed_at = run_shell(code), block.end()
        elif language == "text" and printed_at and text[printed_at : block.start()].isspace():
            check_output(code, printed)
        elif language == "python":
            exec(compile(code, f"a block of {page.name}", "exec"), names)


def run_page(page, folder):
    """Run the page in a copy of the checkout that holds no database."""
    checkout, programs = folder / "checkout", folder / "bin"
    for name in ("evalsql", "queries", "migrations", "fixtures", "benchmarks", "docs"):
        shutil.copytree(ROOT / name, checkout / name, symlinks=True, ignore=shutil.ignore_patterns("*.duckdb"))
    programs.mkdir()
    for name, arguments in {"evalsql": "-m evalsql", "python": ""}.items():
        (programs / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (programs / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "PYTHONPATH": str(checkout)}
    command = [sys.executable, __file__, str(page)]
    # The tutorial is for an installed package, so it gets none of the checkout's files.
    start = tempfile.mkdtemp(dir=folder) if page.name == "tutorial.md" else checkout
    return subprocess.run(command, cwd=start, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_as_written(page, tmp_path):
    code = [code for *_, language, code in BLOCK.findall(page.read_text("utf-8")) if language in ("sh", "python")]
    if re.search(r"--spark [^#\s]|spark=", "".join(code)) and not (find_spec("pyspark") and shutil.which("java")):
        pytest.skip("needs Java and the spark extra")
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


@pytest.mark.parametrize(
    ("language", "code", "passes"),
    [
        (
            "sh",
            "make nothing\nexport A=s\ncd fixtures\nfalse  # exits 1\nyes | head -1\n```\n```sh\nls contract$A",
            True,
        ),
        ("sh", "false | cat\ntrue", False),
        ("sh", "true  # exits 1", False),
        ("python", "1 / 0", False),
        ("sh", "echo one two three four\n```\n\n```text\none\ntwo ... four", True),
        ("sh", "echo one two three four\n```\n\n```text\none two four", False),
    ],
)
def test_a_stale_command_fails_its_page(tmp_path, language, code, passes):
    page = tmp_path / "page.md"
    page.write_text(f"```{language}\n{code}\n```\n")
    assert (run_page(page, tmp_path).returncode == 0) == passes


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub("`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generator["reference"]() == generator["REFERENCE"].read_text("utf-8"), "Run python docs/generate.py"


if __name__ == "__main__":
    run_blocks(Path(sys.argv[1]))
