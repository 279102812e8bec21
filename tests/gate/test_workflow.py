"""The manual's GitHub Actions workflow."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

MANUAL = Path(__file__).parents[2] / "docs/gating.md"
WORKFLOW = re.search(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
# Logs its arguments, and lists the comment that an earlier call posted.
GH = """#!/bin/sh
echo "$*" >> calls
case "$*" in *--paginate*) grep -q '^pr comment' calls && echo 77;; esac
exit 0
"""


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_it():
    checked = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout


def test_a_second_run_updates_the_first_ones_comment():
    steps = {step.get("name"): step.get("run") for step in yaml.safe_load(WORKFLOW)["jobs"]["evals"]["steps"]}
    Path("gh").write_text(GH)
    Path("gh").chmod(0o755)
    given = {
        "PATH": f"{Path.cwd()}:{os.environ['PATH']}",
        "GH_REPO": "o/r",
        "NUMBER": "5",
        "GITHUB_STEP_SUMMARY": "summary",
    }
    for name in ("Write the job summary", "Update the comment", "Update the comment"):
        subprocess.run(["bash", "-e", "-c", steps[name]], env=given, check=True)
    writes = [call for call in Path("calls").read_text().splitlines() if "--paginate" not in call]
    assert writes == [
        "pr comment 5 --body-file comment.md",
        "api --silent --method PATCH repos/o/r/issues/comments/77 --field body=@comment.md",
    ]
    assert Path("summary").read_text().startswith("**UNKNOWN**")
