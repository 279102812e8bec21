"""The text of a new project file. Whatever would be a guess, or would change a result, is a comment."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evalsql.errors import listing
from evalsql.init.surveying import Metric, Survey
from evalsql.location import DEFAULT_DATABASE, Location
from evalsql.query.files.project import READ_KEYS
from evalsql.text import one_line

SOURCES = {"stored": "as declared with the results", "name": "going by its name; check that"}
READ_EXAMPLES = {"arm": "{model}@{date}", "score": ["correct", "toxicity"], "map": {"case_id": "ticket"}}


def project_text(location: Location, survey: Survey) -> str:
    blocks = [_head(location, survey), _reading(location), *map(_metric, survey.metrics.values())]
    if not survey.metrics:
        blocks.append(iter(["# [metrics.toxicity]", '# direction = "lower"', "# range = [0, 1]"]))
    blocks.append(iter(["# Defaults for any query's parameters.", "[defaults]", '# missing = "drop"']))
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _head(location: Location, survey: Survey) -> Iterator[str]:
    yield "# Settings for evalsql, here and in the folders below. Flags win. Remove a line's # to use it."
    yield _comment(f"Written from {listing(survey.read)}." if survey.read else "No results were found to describe.")
    if survey.unread:
        yield _comment(f"Not read: {listing(survey.unread)}.")
    is_flag = location.is_named and location.database not in (location.implied, DEFAULT_DATABASE)
    yield ""
    yield f"{'' if is_flag else '# '}database = {_toml(location.database.as_posix())}"


def _reading(location: Location) -> Iterator[str]:
    given = {key: value for key in READ_KEYS if (value := getattr(location.reading, key))}
    yield "# How to read files, for ingest, --from and paths."
    yield "[read]"
    yield from (f"{key} = {_toml(value)}" for key, value in given.items())
    yield from (f"# {key} = {_toml(value)}" for key, value in READ_EXAMPLES.items() if key not in given)


def _metric(metric: Metric) -> Iterator[str]:
    direction, lowest, highest = metric["direction"], metric["lowest"], metric["highest"]
    header = f"[metrics.{_key(metric['metric'])}]"
    if metric.get("is_guess"):
        yield "# A column in a table with no score column. With the next line, it is read as a metric."
    yield f"# {header}" if metric.get("is_guess") and not direction else header
    if direction:
        yield f'direction = "{direction}"  # {SOURCES[metric["direction_from"]]}'
    else:
        yield "# Which way is better is unknown, so there is no verdict until you choose one:"
        yield from ('# direction = "higher"', '# direction = "lower"')
    if lowest is not None:
        seen = f"seen: {lowest:.6g} to {highest:.6g}"
        yield f"# range = [0, 1]  # {seen}" if 0 <= lowest <= highest <= 1 else f"# range = [LOW, HIGH]  # {seen}"
    if metric["placeholder"] is not None:
        yield f"# unscored = [{metric['placeholder']:.0f}]  # it stands apart from the rest: does it mean no score?"


def _comment(text: str) -> str:
    return f"# {one_line(text)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    escaped = str(value).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in escaped) + '"'
