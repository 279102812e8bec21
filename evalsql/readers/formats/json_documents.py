"""Chooses the rows of a JSON document. A run's own id and totals are never a case."""

import re
import shlex
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

from evalsql.errors import EvalsqlError, listing
from evalsql.nested_data import leaves
from evalsql.readers.columns import names
from evalsql.readers.columns.ids import TOTALS_ADVICE
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import InputFile
from evalsql.readers.formats import json_groups, json_search, json_tables, json_totals
from evalsql.readers.formats.json_search import Place
from evalsql.readers.formats.json_tables import EACH, TOTALS, Part, Path, Record, spelled
from evalsql.readers.harness_run import NoScores
from evalsql.sqltext import identifier
from evalsql.text import counted, note

# A list with such a name holds only some of the cases.
SOME = re.compile(
    r"(?i)(.*_)?(fail(ed|ures?|ing)?|errors?|wrong|incorrect|miss(es|ed)|misclassified|mistakes|worst|best|top|bad)(_.*)?"
)
ERRORED = re.compile(r"(?i)(fail(ed|ures)|error(s|ed)|skipped)(_(cases|samples|items|questions|tests))?")
PREVIEW = re.compile(r"(?i)(sample|example|first)_.+|examples|preview")
REST = re.compile(r"(?i)(.*_)?(pass(ed|es|ing)?|success(es|ful)?|correct|right)(_.*)?")


class Rows(NamedTuple):
    rows: list[Record]
    path: str = ""


def not_an_object(file: InputFile, place: str, *, is_first: bool) -> EvalsqlError:
    problem = f"{file.name}, {place}: this is not a JSON object. Give one object for each row."
    return NoScores(problem) if is_first else EvalsqlError(problem)


def rows_of(file: InputFile, document: Any, vocabulary: Vocabulary) -> Rows:
    if vocabulary.rows:
        path: Path | None = tuple(filter(None, vocabulary.rows.removeprefix("$").replace("[*]", ".*").split(".")))
    elif isinstance(document, list) and not _are_wrappers(document, vocabulary):
        path = ()
    else:
        path = _found(file, document, vocabulary)
    if path is None:
        return Rows([document])
    parts = list(json_tables.follow(Part(document), path))
    tables = [(part, rows) for part in parts if (rows := _rows(part, path, vocabulary)) is not None]
    if not tables and not path and isinstance(document, dict):
        return Rows([document])
    if not tables:
        found = [spelled(place.path) for place in json_search.places(document, vocabulary)]
        hint = f"It has tables at {listing(dict.fromkeys(found))}." if found else "It has no list of objects."
        raise NoScores(f"{file.name} has no rows at '{vocabulary.rows}'. {hint}")
    for _, rows in tables:
        for position, row in enumerate(rows):
            if not isinstance(row, dict):
                if isinstance(tables[0][0].node, dict):
                    raise EvalsqlError(
                        f"{file.name}, record {position + 1}: this row does not fit 'columns', which must all differ. "
                        "Give it one value for each."
                    )
                raise not_an_object(file, f"record {position + 1}", is_first=not position)
    if not path and isinstance(document, list):
        tables = [(tables[0][0], json_totals.without_totals(file, tables[0][1], vocabulary))]
    if not (joined := json_groups.joined(file, tables, vocabulary)):
        raise NoScores(f"{file.name} has no rows. Export it again.")
    if path.count(EACH) == 1:
        _tell_of_empty(file, document, path, {part.keys[0] for part, _ in tables if part.keys})
    if vocabulary.guesses and not vocabulary.rows and isinstance(document, dict) and len(tables) == 1:
        joined += _errored(file, tables[0][0], joined, vocabulary)
        json_totals.check_size(file, document, path, joined)
        json_totals.check_accuracy(file, document, path, joined)
    return Rows(joined, ".".join(path))


def _are_wrappers(items: Sequence[Any], vocabulary: Vocabulary) -> bool:
    """Several records whose accuracy is always 0 or 1 are cases, whatever lists they hold."""
    rates = (str(item.get("accuracy", item.get("acc"))) if isinstance(item, dict) else "" for item in items)
    are_cases = len(items) > 3 and all(rate in ("0", "1", "0.0", "1.0") for rate in rates)
    return not are_cases and any(json_search.holds_rows(item, vocabulary) for item in items[:3])


def _tell_of_empty(file: InputFile, document: Any, path: Path, read: Collection[str | int]) -> None:
    """A run or a suite that crashed may have no list of cases."""
    at = path.index(EACH)
    items = json_tables.follow(Part(document), path[: at + 1])
    empty = [str(each.keys[-1]) for each in items if isinstance(each.keys[-1], int) and each.keys[-1] not in read]
    if empty:
        note(f"{file.name}: there are no rows at '{spelled(path)}' in the items numbered {listing(empty)}, from 0.")


def _errored(file: InputFile, part: Part, rows: Sequence[Record], vocabulary: Vocabulary) -> list[Record]:
    """The cases that only a list of errors or failures beside the rows has."""
    keys = [key for key in rows[0] if "case_id" in vocabulary.meanings(key)] or [
        names.first_of(names.INPUTS, rows[0]) or ""
    ]
    beside = part.around[-1][0] if part.around else {}
    lists = {name: own for name, own in beside.items() if ERRORED.fullmatch(name) and isinstance(own, list)}
    if not lists or not (key := keys[0]):
        return []
    known = {str(row.get(key)) for row in rows}
    shared = {name: value for name, value in rows[0].items() if name in beside and value is beside[name]}
    found = {
        str(row[key]): shared | row for own in lists.values() for row in own if isinstance(row, dict) and key in row
    }
    if more := [row for case, row in found.items() if case not in known]:
        note(f"{file.name}: also read {counted(len(more), 'case')} that only {listing(lists)} lists.")
    return more


def _rows(part: Part, path: Path, vocabulary: Vocabulary) -> list[Any] | None:
    if path and path[-1] == EACH and isinstance(part.node, dict) and json_search.is_scored(part.node, vocabulary, 2):
        return [part.node]
    if part.keys and isinstance(part.node, list) and part.node and not isinstance(part.node[0], dict):
        return None
    return json_tables.rows_in(part.node, vocabulary)


def _found(file: InputFile, document: Any, vocabulary: Vocabulary) -> Path | None:
    """The path to the rows. None if the document is itself the only row."""
    if not isinstance(document, dict | list):
        raise not_an_object(file, "record 1", is_first=True)
    if vocabulary.guesses:
        places = list({place.path: place for place in json_search.places(document, vocabulary)}.values())
    else:
        places = [Place((key,), frozenset([key]), 3) for key in _lists(document, vocabulary)]
        places = places or [Place((), frozenset(), 3)] * json_tables.has_columns(document, vocabulary)
    best = max((place.grade for place in places), default=0)
    # An arm whose cases all crashed has no scores, and is still one of the arms.
    ends = {(len(place.path), place.path[-1]) for place in places if place.grade == best and len(place.path) > 1}
    places = [each for each in places if each.grade == best or (len(each.path), *each.path[-1:]) in ends]
    if isinstance(document, list):
        return _chosen(file, places) if places else ()
    is_case = _is_case(document, places, vocabulary)
    if places and not is_case and (best >= 2 or file.is_named):
        return _chosen(file, places)
    if vocabulary.guesses and vocabulary.required and _is_totals(document, vocabulary):
        keyed = (key for key, own in {".": document, **document}.items() if _is_keyed_scores(own, vocabulary))
        hint = "".join(
            f" If each key there is a case, add --rows {shlex.quote(key)} to read it." for key in islice(keyed, 1)
        )
        hint = hint or _as_columns(document) or _as_one_case(file, document, vocabulary)
        raise NoScores(f"{file.name} is one JSON object of totals, with {listing(document)}. {TOTALS_ADVICE}{hint}")
    if not is_case and any(own == [] and json_search.RESULTS.fullmatch(key) for key, own in document.items()):
        raise NoScores(f"{file.name} has no rows. Export it again.")
    if not (is_case or file.is_named or vocabulary.is_complete(document)):
        hint = _as_one_case(file, document, vocabulary)
        raise NoScores(f"{file.name} is one JSON object, not rows of results.{hint}")
    return None


def _as_columns(document: Record) -> str:
    """Totals may come with the list of scores that they sum up."""
    lists = {key: own for key, own in document.items() if isinstance(own, list) and own}
    scores = [key for key, own in lists.items() if names.is_score(key) and not isinstance(own[0], dict | list)]
    if not scores:
        return ""
    ids = [key for key in lists if names.names_case(key.removesuffix("s")) and len(lists[key]) == len(lists[scores[0]])]
    case = identifier(ids[0]) if ids else f"range(len({identifier(scores[0])}))"
    return (
        f" If '{scores[0]}' has a score for each case{'' if ids else ', in the same order in every run'}, add "
        "--rows . --reader FILE.sql, with this in the file: "
        f"select unnest({case}) as case_id, unnest({identifier(scores[0])}) as score from records"
    )


def _as_one_case(file: InputFile, document: Record, vocabulary: Vocabulary) -> str:
    """Agents' runs often leave a file or a folder for each case."""
    is_figure = any(names.is_size(key) or names.is_rate(key) for key in document)
    could_be = json_search.is_scored(document, vocabulary) or any(map(names.is_id, document.keys() - {"name"}))
    if file.is_named or is_figure or not (vocabulary.guesses and could_be):
        return ""
    rows = "'*'" if len(document) == 1 and isinstance(next(iter(document.values())), dict) else "."
    place = "{folder}" if names.among(file.stem, "result results report score scores eval evaluation") else "{file}"
    return f" If each such file is one case, add --rows {rows} --map 'case_id={place}'."


def _is_keyed_scores(node: Any, vocabulary: Vocabulary) -> bool:
    rows = json_tables.rows_in(node, vocabulary, json_tables.SAMPLE) if isinstance(node, dict) else None
    return bool(rows) and all("score" in row and not json_search.is_totals(row) for row in rows or ())


def _is_case(document: Record, places: Sequence[Place], vocabulary: Vocabulary) -> bool:
    """A case may hold lists that look like cases, such as the documents that it retrieved."""
    if json_tables.has_columns(document, vocabulary):
        return False
    is_whole = vocabulary.is_complete(document) and bool(vocabulary.required)
    if not vocabulary.guesses:
        return is_whole
    if json_search.has_text(document, vocabulary) and json_search.is_scored(document, vocabulary):
        return True
    has_results = any(json_search.RESULTS.fullmatch(step) for place in places for step in place.path)
    return is_whole and not has_results and not _is_totals(document, vocabulary)


def _is_totals(document: Record, vocabulary: Vocabulary) -> bool:
    if json_search.has_text(document, vocabulary):
        return False
    if vocabulary.is_complete(document):
        return any(map(names.is_size, document)) or any(
            names.is_rate(key) and str(value) not in ("0", "1", "0.0", "1.0", "True", "False")
            for key, value in document.items()
        )
    return any(TOTALS.fullmatch(key) or names.is_score(key) for path, _ in leaves(document) for key in path.split("."))


def _lists(document: Any, vocabulary: Vocabulary) -> list[str]:
    lists = {key: rows for key, rows in document.items() if rows and isinstance(rows, list)}
    return [key for key, rows in lists.items() if isinstance(rows[0], dict) and vocabulary.is_complete(rows[0])]


def _chosen(file: InputFile, places: Sequence[Place]) -> Path:
    whole = [place for place in places if not any(map(SOME.fullmatch, place.path))]
    if not whole:
        path = spelled(places[0].path)
        raise NoScores(
            f"{file.name} lists cases only in '{path}', which by its name leaves some out, so their scores are not "
            f"the run's. Export every case. If they are all there, add --rows {shlex.quote(path)}."
        )
    if any(REST.fullmatch(step) for place in whole for step in place.path[-1:]) and len(whole) < len(places):
        whole = list(places)
    if own := [place for place in whole if not any(map(PREVIEW.fullmatch, place.path[-1:]))]:
        whole, places = own, [place for place in places if place in own or place not in whole]
    first = whole[0]
    are_alike = all(len(each.path) == len(first.path) and _are_alike(each, first) for each in whole)
    if are_alike and (len(whole) == 1 or len(whole) == len(places)):
        steps = zip(*(place.path for place in whole), strict=True)
        return tuple(own[0] if len(set(own)) == 1 else EACH for own in steps)
    paths = [spelled(place.path) for place in sorted(whole, key=_is_named_results, reverse=True)]
    raise EvalsqlError(
        f"{file.name} has cases in {len(paths)} places: {listing(paths)}. Choose one, as in "
        f"--rows {shlex.quote(paths[0])}."
    )


def _are_alike(place: Place, other: Place) -> bool:
    shared = len(place.fields & other.fields)
    if place.fields == other.fields or (shared and len(place.path) > 1 and place.path[-1] == other.path[-1]):
        return True
    is_same_kind = _is_named_results(place) == _is_named_results(other)
    return is_same_kind and shared > 1 and 2 * shared > min(len(place.fields), len(other.fields))


def _is_named_results(place: Place) -> bool:
    return any(map(json_search.RESULTS.fullmatch, place.path[-1:]))
