"""When each arm's run started, and at which commit: from the best source that says."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from evalsql.errors import EvalsqlError
from evalsql.ingest.summaries import Summary
from evalsql.readers.columns import casts
from evalsql.readers.columns.normalising import ResultTable
from evalsql.readers.read_options import ReadOptions
from evalsql.text import note

# The values of `arms.time_from`, best first.
SOURCES = ("given", "harness", "column", "name", "ingest")
TIME_COLUMNS = (
    *("started_at", "run_date", "run_time", "run_at", "timestamp", "datetime", "date", "created_at", "time"),
    *("eval_date", "evaluated_at", "generated_at", "day", "dt", "ds"),
)
COMMIT_COLUMNS = ("commit", "git_sha", "git_commit", "commit_sha", "commit_hash", "commit_id", "git_hash")
# A column whose times lie further apart dates the cases, and not the run.
LONGEST_RUN = timedelta(days=2)
_TIME = re.compile(
    r"(?<![0-9a-f])(20\d\d)([-_./]?)(\d\d)\2(\d\d)"
    r"(?:[T _-]?(\d\d)([-_:.]?)(\d\d)(?:\6(\d\d)(\.\d+)?)?(?: ?(Z|[+-]\d\d:?\d\d|\+\d\d))?)?(?![0-9a-f])"
)
_YEAR_LAST = re.compile(r".*@(\d\d?)([-./])(\d\d?)\2(20\d\d)")
_SINCE_1970 = re.compile(r"(1\d{9})(?:\.(\d+)|(\d{3}|\d{6}|\d{9}))?")


def time_in(text: str | None) -> datetime | None:
    """The date that a text holds, year first, in UTC. A time with no zone is taken for UTC."""
    if seconds := _SINCE_1970.fullmatch(text or ""):
        return datetime.fromtimestamp(float(f"{seconds[1]}.{seconds[2] or seconds[3] or 0}"), UTC).replace(tzinfo=None)
    for found in _TIME.finditer(text or ""):
        year, _, month, day, hour, _, minute, second, fraction, zone = found.groups("")
        for clock in (f"T{hour}:{minute}:{second or '00'}{fraction}{zone}", ""):
            try:
                time = datetime.fromisoformat(f"{year}-{month}-{day}{clock}")
            except ValueError:
                continue
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def _year_last(arms: Iterable[str]) -> dict[str, datetime]:
    """The dates of runs such as rag@17/12/2026, if they can all be read in only one order of day and month."""
    found = {arm: date for arm in arms if (date := _YEAR_LAST.fullmatch(arm))}
    readings = []
    for month, day in ((1, 3), (3, 1)):
        with suppress(ValueError):
            readings.append({arm: datetime(int(at[4]), int(at[month]), int(at[day])) for arm, at in found.items()})
    return readings[0] if len(readings) == 1 and len(found) > 1 else {}


def given_time(text: str, subject: str = "--at") -> datetime:
    if time := time_in(text.strip()):
        return time
    raise EvalsqlError(f"{subject} takes a date or time, year first, such as 2026-12-17T03:00Z, not '{text}'.")


class RunTimes:
    """Read before the database is taken, and applied once the arms have their names."""

    def __init__(self, summaries: Sequence[Summary], options: ReadOptions) -> None:
        self._summaries, self._commit = summaries, (options.commit or "").strip()
        self._at = None if options.at is None else given_time(options.at)
        self._year_last = _year_last(summary.names.arm for summary in summaries)
        self._columns = {table: _columns_of(table) for table in {summary.table for summary in summaries}}

    def apply(self, arms: Mapping[str, dict[str, Any]], *, overwrite: bool) -> None:
        """A stored time gives way to one from a better source, and to an earlier one from the same."""
        members = defaultdict(list)
        for summary in self._summaries:
            members[summary.names.arm].append(summary)
        self._refuse_shared_time(list(members))
        now = datetime.now(UTC).replace(tzinfo=None)
        for name, own in members.items():
            arm = arms[name]
            source, time = self.start(name, own) or ("ingest", now)
            if not overwrite:
                self._check_correction(arm)
            known = [(SOURCES.index(source), time.isoformat(" "))]
            is_corrected = source == "given" or (overwrite and source == arm.get("time_from") != "ingest")
            if arm.get("started_at") and not is_corrected:
                known.append((SOURCES.index(arm["time_from"]), arm["started_at"]))
            rank, arm["started_at"] = min(known)
            arm["time_from"] = SOURCES[rank]
            found = {commit for each in own for commit in self._commits(each) if commit}
            commits = [arm.get("commit"), found.pop() if len(found) == 1 else None]
            arm["commit"] = self._commit or next(filter(None, reversed(commits) if overwrite else commits), None)

    def start(self, arm: str, own: Sequence[Summary]) -> tuple[str, datetime] | None:
        """The best source that says when these rows' run started, and what it says."""
        return next(((source, time) for source, time in self._times(arm, own) if time), None)

    def _check_correction(self, arm: Mapping[str, Any]) -> None:
        """A later run under the same name, whose rows happen to be the same, would pass for a correction."""
        name, time, commit = arm["arm"], arm.get("started_at"), arm.get("commit")
        is_moved = self._at and arm.get("time_from") == "given" and datetime.fromisoformat(str(time)) != self._at
        held = [f"the time {time}"] * bool(is_moved) + [f"commit {commit}"] * (commit not in (None, self._commit))
        advice = f"If this is another run, give it a name of its own, as in --arm {shlex.quote(f'{name}@RUN')}."
        if self._commit and len(held) > 1:
            raise EvalsqlError(
                f"The arm '{name}' is stored with {' and '.join(held)}. {advice} To correct both, use --replace."
            )
        if is_moved or (held and self._commit):
            note(f"The arm '{name}' had {held[0]}, which this call corrects. {advice}")

    def _times(self, arm: str, own: Sequence[Summary]) -> Iterator[tuple[str, datetime | None]]:
        yield "given", self._at
        of_runs = (time_in(each.origin.run.run_id) for each in own if each.origin.run)
        yield "harness", min(filter(None, of_runs), default=None)
        # In a name that a column or --arm gave, a date with no @ before it is a model's version.
        is_files = arm.endswith(own[0].origin.file.stem) and not own[0].stated_arm
        named = time_in(arm.partition("@")[2] or (arm if is_files else ""))
        times = [time for each in own for text in self._found(each)[:2] if (time := time_in(text))]
        ends = [*times, named] if named else times
        yield "column", min(times) if times and max(ends) - min(ends) <= LONGEST_RUN else None
        yield "name", named or self._year_last.get(arm) or time_in(date_of_files(arm, own))

    def label(self, arm: str, own: Sequence[Summary]) -> str | None:
        """What would follow the @ if these rows were read together with another run's."""
        texts = sorted({text.replace(" 00:00:00", "") for each in own for text in self._found(each)[:2] if text})
        if len(texts) > 1 and (first := time_in(texts[0])):
            return first.date().isoformat()
        return texts[0] if texts and time_in(texts[0]) else date_of_files(arm, own)

    def _found(self, summary: Summary) -> Sequence[str | None]:
        return self._columns[summary.table].get((summary.origin_index, summary.written.arm), ())

    def _commits(self, summary: Summary) -> Sequence[str | None]:
        return [summary.origin.run.commit] if summary.origin.run else self._found(summary)[2:]

    def _refuse_shared_time(self, arms: Sequence[str]) -> None:
        [(name, runs)] = Counter(arm.rpartition("@")[0] or arm for arm in arms).most_common(1)
        if self._at and runs > 1:
            raise EvalsqlError(
                f"--at gives one time, but these are {runs:,} runs of '{name}'. Ingest them one by one, or leave --at "
                "out and give each arm its started_at with `evalsql ingest FILE --into arms`."
            )


def date_of_files(arm: str, own: Sequence[Summary]) -> str | None:
    """The one date in the paths of an arm's files, unless it is the version in the model's name."""
    date, *others = {summary.origin.file.date_in_path() for summary in own}
    return None if others or not date or date in arm else date


def _columns_of(table: ResultTable) -> dict[tuple[int, str], Sequence[str | None]]:
    """By origin and arm: the first and last value of the time column, and then of the commit's."""
    others = {} if table.is_of_harness else {column.key: column for column in table.others}
    found = [next((others[key] for key in keys if key in others), None) for keys in (TIME_COLUMNS, COMMIT_COLUMNS)]
    if not any(found):
        return {}
    texts = [f"nullif(trim({casts.text(column)}), '')" if column else casts.NO_TEXT for column in found]
    ends = ", ".join(f"min({text}), max({text})" for text in texts)
    rows = table.fetch(f"select _origin, {table.written_arm}, {ends} from {table.relation} group by 1, 2")
    return {(origin, name): values for origin, name, *values in rows}
