"""What a gate decided, and each form it can be written in."""

from typing import Any

from evalsql.query.answer import EXIT_STATUS
from evalsql.reports.report import Report

# GitHub refuses a comment of over 65,536 characters. This leaves room for a workflow's own lines.
MOST_COMMENT_BYTES = 64_000
CUT = "\n\nThe rest is cut, to fit in a comment. The JSON and the page have it all.\n"


class Decision(Report):
    """True only if the gate passed. `decision["gate"]` has a row for each rule, dataset and metric."""

    FORMATS = ("table", "markdown", "junit", "json", "jsonl", "yaml", "html")

    @property
    def status(self) -> str:
        """pass, fail or unknown."""
        seen = {row["status"] for row in self["gate"]}
        return next(status for status in EXIT_STATUS if status in seen)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def comment(self) -> str:
        """Markdown for a pull request."""
        text = super().render("markdown").encode()
        if len(text) <= MOST_COMMENT_BYTES:
            return text.decode()
        return text[:MOST_COMMENT_BYTES].rpartition(b"\n")[0].decode() + CUT

    def __bool__(self) -> bool:
        return self.passed

    def assert_passed(self) -> None:
        """For a test: raise AssertionError with the comment, unless the gate passed."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(self.comment)

    def render(self, format: str, *, colour: bool = False) -> str:
        """As table, markdown, junit, json, jsonl, yaml or html."""
        if format == "markdown":
            return self.comment
        if format == "junit":
            from evalsql.gate.junit import as_junit

            return as_junit(self["gate"], self.render("table"))
        return super().render(format, colour=colour)

    def _document(self) -> dict[str, Any]:
        return {"status": self.status, **super()._document(), "notes": self.notes}
