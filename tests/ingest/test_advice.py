"""Each reading error's advice, taken from its message and followed, gives the right number."""

import json
import re
import shlex
from dataclasses import asdict

import click
import pytest

import evalsql
from evalsql.cli.reading import reading_options, take_read_options
from evalsql.readers.read_options import ReadOptions
from evalsql.sources.in_place import mount

FLAG = r"--(?:exact-match|[a-z-]+ (?:'[^']*'|[^\s;]*[^\s,;.]))"
CASES = [{"id": n, "score": score} for n, score in enumerate([1, 1, 1, 0])]
LISTED = [{"id": n, "metrics": [{"name": "tone", "score": score}]} for n, score in enumerate([1, 1, 1, 0])]
TWICE = "id,score\na,0\nb,1\na,1\n"


def table(header, *rows):
    return "\n".join([header, *" ".join(rows).split()]) + "\n"


def by(column):
    return table(f"id,{column},score", "a,1,1 b,1,0 a,2,1 b,2,1")


# The files, the flags typed at first, the words before the advice, a column's name for its COLUMN, and then each
# arm's cases and mean.
ERRORS = {
    "no score": (table("id,vibe", "a,1 b,0"), "", "metric with", "vibe", [(2, 0.5)]),
    "the only score": (table("id,vibe", "a,1 b,0"), "", "only one with", "vibe", [(2, 0.5)]),
    "arms as columns": (table("id,A,B", "a,1,1 b,0,1"), "", "score, use", "", [(2, 0.5), (2, 1)]),
    "answers alone": (table("id,label,pred", "a,x,x b,x,z"), "", "expected one, add", "", [(2, 0.5)]),
    "two scores": (table("id,score,correct", "a,1,0 b,0,0"), "", "Choose with", "", [(2, 0.5)]),
    "two ids": (table("id,qid,score", "a,x,1 b,y,0"), "", "Choose with", "", [(2, 0.5)]),
    "two like ids": (table("ticket_id,idx,score", "a,1,1 b,2,0"), "", "as in", "", [(2, 0.5)]),
    "no id": (table("ticket,score", "ab,1 bc,0"), "", "as in", "", [(2, 0.5)]),
    "only an order": (table("score,words", "1,5 0,5"), "", "order, use", "", [(2, 0.5)]),
    "not a repeat": (table("id,score,epoch", "a,1,late b,0,late"), "", "off with", "", [(2, 0.5)]),
    "repeats": (TWICE, "", "repeats, add", "", [(2, 2 / 3)]),
    "corrections": (TWICE, "", "earlier, add", "", [(2, 1)]),
    "seeds": (by("seed"), "--duplicates refuse", "so add", "", [(2, 0.75)]),
    "turns": (by("turn"), "", "so add", "", [(4, 0.75)]),
    "judges": (by("judge"), "", "each, add", "", [(2, 0.5), (2, 1)]),
    "an arm": (by("temperature"), "", "evaluated, add", "", [(2, 0.5), (2, 1)]),
    "part of the case": (by("temperature"), "", "case, add", "", [(4, 0.75)]),
    "dates": (by("date"), "--duplicates refuse", "run, add", "", [(2, 0.5), (2, 1)]),
    "ids used twice": (table("id,question,score", "1,x,1 1,y,0 2,z,1"), "", "those with", "", [(3, 2 / 3)]),
    "tasks": (
        {"math.csv": table("id,score", "1,1"), "code.csv": table("id,score", "1,0")},
        "",
        "each file, add",
        "",
        [(2, 0.5)],
    ),
    "files as repeats": (
        {"a.csv": table("id,score", "1,1"), "b.csv": table("id,score", "1,0")},
        "",
        "repeats, add",
        "",
        [(1, 0.5)],
    ),
    "two tables": (json.dumps({"a": CASES, "b": {"c": CASES[:1]}}), "", "as in", "", [(4, 0.75)]),
    "a count of something else": (json.dumps({"n": 90, "all": CASES}), "", "else, add", "", [(4, 0.75)]),
    "a name for some": (json.dumps({"top_results": CASES}), "", "there, add", "", [(4, 0.75)]),
    "a metric by position": (json.dumps(LISTED), "--score metrics.0.score", "all with", "", [(4, 0.75)]),
    "one metric by name": (json.dumps(LISTED), "--score metrics.0.score", "one with", "", [(4, 0.75)]),
    "scores and a metric column": (
        json.dumps([{"id": 1, "metric": "m", "score": {"mean": 0.5, "sd": 9}}]),
        "",
        "one with",
        "",
        [(1, 0.5)],
    ),
}


def read(files, flags):
    values = click.Command("read", params=[*reading_options]).make_context("read", shlex.split(flags)).params
    options = ReadOptions(**asdict(take_read_options(values))).settled(ReadOptions().project)
    given = ([], ["run"]) if isinstance(files, dict) else (["run"], [])
    with mount(None, *given, options) as mounted:
        query = "select count(distinct case_id), avg(score) from results group by arm, metric order by arm, metric"
        return mounted.connection.execute(query).fetchall()


@pytest.mark.parametrize("name", ERRORS)
def test_following_the_advice_gives_the_right_number(name, write):
    files, typed, lead, column, expected = ERRORS[name]
    for path, text in (
        {f"run/{key}": own for key, own in files.items()}.items() if isinstance(files, dict) else [("run", files)]
    ):
        write(path, text)
    with pytest.raises(evalsql.EvalsqlError) as refusal:
        read(files, typed)
    advice = re.search(f"{lead} ((?:{FLAG} ?)+)", str(refusal.value))
    assert advice, refusal.value
    assert read(files, advice[1].replace("COLUMN", column)) == expected


def test_a_later_dates_folder_becomes_a_run_as_advised(write, cli, stored):
    for day, score in ((1, 0), (2, 1)):
        write(f"out/date=2026-01-0{day}/model=m/part-0.csv", table("id,score", f"a,{score}"))
    cli("ingest", "out/date=2026-01-01")
    advice = re.search(FLAG, cli("ingest", "out/date=2026-01-02", status=2).stderr)
    cli("ingest", "out/date=2026-01-02", *shlex.split(advice[0]))
    assert stored("select arm, score from results order by arm") == [("m", 0), ("m@2026-01-02", 1)]
