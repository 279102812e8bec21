"""Export, merge and rename."""

import gzip
import json
import random
import shutil
from pathlib import Path

import duckdb
import pyarrow
import pytest
from builders import rows_of
from pyarrow import parquet

import evalsql
from evalsql import EvalsqlError, store
from evalsql.sharing.tables import TABLES
from evalsql.store import schema
from evalsql.store.own_tables import tables_in

FIXTURES = Path(__file__).parents[2] / "fixtures"
TARGETS = pytest.mark.parametrize("target", ["out.duckdb", "out [1]"])
SECRET = "zebra-crossing"
# Keys are each database's own, and the time of its migrations.
PRIVATE = ("series_key", "case_key", "applied_at")


def frame(rows):
    return pyarrow.Table.from_pylist(rows)


def filled(name, arms, **options):
    database = evalsql.connect(f"{name}.duckdb")
    database.ingest(frame(rows_of(arms)), **options)
    return database


def note_case(database, case_id, text, dataset=None):
    with store.writing(database.path) as connection:
        connection.execute(
            "insert into case_notes by name select ? as case_id, ? as dataset, 'known' as status, ? as note, "
            "timestamp '2026-01-01' as noted_at",
            [case_id, dataset, text],
        )


def contents(database, without=()):
    """Every table's rows, by names in place of keys."""
    with store.reading(database.path) as connection:
        found = {}
        for name, columns in tables_in(connection).items():
            listed = ", ".join(f'"{each}"' for each in columns if each not in (*PRIVATE, *without))
            rows = f'from "{name}"'
            if "series_key" in columns and name != "_series":
                listed += ", series"
                rows += " join (select series_key, [arm, dataset, metric] as series from _series) using (series_key)"
            found[name] = (columns, sorted(map(repr, connection.execute(f"select {listed} {rows}").fetchall())))
        return found


def everything(name="mine", seed=0):
    """Arms a, b and c on random cases, a harness's run, and rows in every other table."""
    chance, database = random.Random(seed), evalsql.connect(f"{name}.duckdb")
    ids = chance.sample(["007", "7", "1.10", "1.1", "é'\"", *(f"q{n}" for n in range(40))], 35)
    slices = [chance.choice(["x", "y", None]) for _ in ids]
    repeats, is_binary = chance.choice([1, 3]), chance.random() < 0.5
    score = (lambda: chance.randrange(2)) if is_binary else chance.random
    for arm in chance.sample("abc", 3):
        scores = {arm: {each: [score() for _ in range(repeats)] for each in ids}}
        texts = {"input": [f"ask {each}" for each in ids], "output": [chance.choice(["", "y", "n"]) for _ in ids]}
        rows = rows_of(scores, slice=slices, metric="badness", dataset="dev", level=[len(x) for x in ids], **texts)
        rows = [row | {"latency_ms": chance.random()} for row in rows]
        database.ingest(frame(rows), direction="lower", range=[0, 1], at=f"2026-01-0{ord(arm) - 96}", commit=arm * 7)
    database.ingest(min((FIXTURES / "harnesses/lm-eval").iterdir()), arm="harness")
    database.ingest(
        frame([{"slice": each, "cost": chance.random()} for each in ("x", "y", "z", None)]), into="slice_costs"
    )
    database.ingest(frame([{"case_id": each, "slice": "z"} for each in ids[:4]]), into="slices")
    described = [{"arm": arm, "sweep": "s", "cost_per_1k": chance.random(), "k": n} for n, arm in enumerate("abc")]
    database.ingest(frame(described), into="arms")
    database.ingest(frame([{"case_id": each, "tier": chance.choice("pq")} for each in ids * 2]), into="owners")
    note_case(database, ids[0], "flaky")
    database.log.variant(arm="a", kept=True, change="first", logged="2026-01-01")
    database.log.variant(dev_score=0.3, change="second", motivated_by=ids[:2], logged="2026-01-02")
    database.log.variant(corrects="v0002", kept=True)
    for _ in range(2):
        database.log.read(dataset="holdout", purpose="release", logged="2026-01-03")
    return database


def answers(database, queries):
    """Of each query, with whichever of these parameters it takes. A refusal is an answer too."""
    values = {"baseline": "a", "candidate": "b", "arm": "a", "sweep": "s", "dataset": "dev", "metric": "badness"}
    values |= {"no_regression": True, "effect": 0.1, "judge": "badness", "human": "badness"}
    catalog, found = database.catalog(), {}
    for name in queries:
        declared = catalog.parameters(catalog.root(name))
        given = {key: value for key, value in values.items() if key in declared}
        try:
            table = database.run(name, **({"arm": "harness"} if name == "harness_totals" and "arm" in given else given))
            found[name] = rounded([table.to_pylist(), str(table.schema.metadata)])
        except EvalsqlError as error:
            found[name] = str(error).replace(str(database.path), "")
    return found


def rounded(value):
    """Threads add in any order."""
    return json.loads(json.dumps(value, default=str), parse_float=lambda text: float(f"{float(text):.10g}"))


def test_every_table_of_the_store_is_exported_and_merged():
    with store.empty() as connection:
        assert TABLES.keys() == tables_in(connection, "memory").keys()


@pytest.mark.parametrize("seed", range(4))
def test_export_then_ingest_changes_no_table_and_no_answer(seed):
    """Between them, the seeds run every query."""
    mine, target = everything(seed=seed), ["out.duckdb", "out [1]"][seed % 2]
    mine.export(target)
    back = evalsql.connect("back.duckdb")
    if seed > 1:  # The keys then differ from those exported.
        filled("back", {"other": {"zz": 1, "q3": 0}})
    back.ingest(target)
    if seed > 1:
        back.remove("other")
    assert contents(back) == contents(mine)
    queries = mine.queries()["name"].to_pylist()[seed::4]
    expected = answers(mine, queries)
    assert answers(back, queries) == expected
    assert sum(isinstance(each, list) for each in expected.values()) >= len(queries) / 3
    for database in (back, mine):
        again = database.ingest(target)
        assert (again.added, again.others) == (0, {})
    assert contents(back) == contents(mine)


@TARGETS
def test_chosen_arms_leak_nothing_of_the_others(target, caplog):
    mine = filled("mine", {"open": {"q1": 1, "q2": 0}}, direction="lower")
    hidden = {"arm": SECRET, "case_id": f"{SECRET}-case", "score": 1, "slice": f"{SECRET}-slice", "output": SECRET}
    mine.ingest(frame([hidden]), dataset=f"{SECRET}-set", contract={"unit": SECRET}, commit=SECRET)
    shutil.copytree(min((FIXTURES / "harnesses/lm-eval").iterdir()), f"{SECRET}-files")
    mine.ingest(f"{SECRET}-files", arm=f"{SECRET}-harness")
    mine.ingest(
        frame([{"case_id": "q1", "slice": "kept"}, {"case_id": hidden["case_id"], "slice": hidden["slice"]}]),
        into="slices",
    )
    mine.ingest(frame([{"slice": each, "cost": 1} for each in ("kept", hidden["slice"])]), into="slice_costs")
    own = {"arm": ("open", SECRET), "model": ("open", SECRET), "case_id": ("q1", hidden["case_id"])}
    for column, cells in (own | {"slice": ("unused", hidden["slice"])}).items():
        mine.ingest(pyarrow.table({column: cells}), into=f"by_{column}")
    note_case(mine, "q1", "kept")
    note_case(mine, "q1", SECRET, f"{SECRET}-set")
    note_case(mine, hidden["case_id"], SECRET)
    for campaign, arm in (("ours", "open"), ("both", "open"), ("both", SECRET)):
        mine.log.read(dataset="holdout", purpose="release", arm=arm, campaign=campaign)
    with duckdb.connect(mine.path) as connection:
        connection.execute(f"create view theirs as select '{SECRET}'")
    assert str(mine.export(target, arms="open")).startswith(
        f"Wrote {target}: 1 arm, 2 rows, 1 ledger entry, 1 note, your"
    )
    assert "left out, with their reads: 'both'" in caplog.text
    for path in Path(target).iterdir() if Path(target).is_dir() else [Path(target)]:
        assert SECRET.encode() not in path.read_bytes()
        assert path.suffix != ".parquet" or SECRET not in str(parquet.ParquetFile(path).read().to_pylist())
    back = evalsql.connect("back.duckdb")
    back.ingest(target)
    found = contents(back)
    assert SECRET not in str(found)
    kept = ("contracts", "slice_costs", "_slice_labels", "case_notes", "by_arm", "by_model", "by_case_id", "by_slice")
    assert [len(found[name][1]) for name in kept] == [1] * len(kept)
    assert mine.ingest(target).others == {}


@TARGETS
def test_two_halves_of_an_arm_merge_as_if_ingested_together(target):
    first, second = {"a": {"q1": [1], "q2": [0.5]}}, {"a": {"q2": [0.5, 0], "q3": [-4]}, "b": {"q1": 1}}
    mine, theirs, whole = filled("mine", first), filled("theirs", second, direction="lower"), filled("whole", first)
    whole.ingest(frame(rows_of(second)), direction="lower")
    theirs.export(target)
    merged = mine.ingest(target)
    assert (merged.added, merged.arms["a"].unchanged) == (3, 1)
    found, expected = (contents(each, ["started_at"]) | {"sources": None} for each in (mine, whole))
    assert found == expected


CONFLICTS = {
    "Case 'q1' of arm 'a', metric 'score' is stored with a different score.*evalsql mv a NEW": lambda db, n: db.ingest(
        frame(rows_of({"a": {"q1": n}}))
    ),
    "contracts, the value of arm 'a'.*field 'unit'": lambda db, n: db.ingest(
        frame(rows_of({"a": [1]})), contract={"unit": f"u{n}"}
    ),
    "commit of arm 'a'": lambda db, n: db.ingest(frame(rows_of({"a": [1]})), commit=f"abc{n}"),
    "started_at of arm 'a'": lambda db, n: db.ingest(frame(rows_of({"a": [1]})), at=f"2026-01-0{n + 1}"),
    "'a' on 'default' would have both aggregate": lambda db, n: db.ingest(
        frame(rows_of({"a": [1]}, n=1)), **({"aggregate": "p50"} if n else {"formula": "sum(score) / sum(n)"})
    ),
    "chunk of arm 'a'": lambda db, n: db.ingest(frame([{"arm": "a", "chunk": n}]), into="arms"),
    "cost of slice 'x'": lambda db, n: db.ingest(frame([{"slice": "x", "cost": n}]), into="slice_costs"),
    "slice of case_id 'q'": lambda db, n: db.ingest(frame([{"case_id": "q", "slice": f"s{n}"}]), into="slices"),
    "table owners, the tier of case_id 'q'": lambda db, n: db.ingest(
        frame([{"case_id": "q", "tier": n}]), into="owners"
    ),
}


@pytest.mark.parametrize("message", CONFLICTS)
def test_a_conflict_is_refused_by_name_and_replace_lets_theirs_win(message):
    mine, theirs = evalsql.connect("mine.duckdb"), filled("theirs", {"new": [1]})
    for number, database in enumerate((mine, theirs)):
        CONFLICTS[message](database, number)
    before = contents(mine)
    with pytest.raises(EvalsqlError, match=f"Nothing was merged.*{message}"):
        mine.ingest(theirs.path)
    assert contents(mine) == before
    mine.ingest(theirs.path, replace=True)
    found, expected = (contents(each, ["started_at"]) | {"sources": None} for each in (mine, theirs))
    assert found == expected
    assert mine.ingest(theirs.path).others == {}


def test_several_exports_go_in_together_or_not_at_all():
    filled("one", {"a": [1]}), filled("two", {"a": [0]}), filled("three", {"b": [0]})
    with pytest.raises(EvalsqlError, match=r"two\.duckdb conflicts"):
        evalsql.connect("all.db").ingest("*.duckdb")
    assert not Path("all.db").exists()
    Path("team").mkdir()
    for name, target in (("one", "team/one"), ("three", "team/three.duckdb")):
        evalsql.connect(f"{name}.duckdb").export(target)
    assert evalsql.connect("team.db").ingest("team").added == 2
    assert evalsql.connect("all.db").ingest(["one.duckdb", "three.duckdb", "one.duckdb"]).added == 2


def test_reads_add_up_and_a_forked_campaign_needs_a_name():
    mine, theirs = evalsql.connect("mine.duckdb"), evalsql.connect("theirs.duckdb")
    mine.log.variant(dev_score=0.5, kept=True)
    theirs.ingest(mine.path)
    mine.log.variant(dev_score=0.6, metric="f1")
    mine.log.read(dataset="holdout", purpose="release")
    theirs.log.read(dataset="holdout", purpose="selection")
    theirs.log.read(corrects="1", note="slip")
    assert mine.ingest(theirs.path).others == {"ledger": 2}
    assert mine.sql("select read_id, purpose, note from reads order by 1").to_pylist() == [
        {"read_id": 1, "purpose": "release", "note": None},
        {"read_id": 2, "purpose": "selection", "note": "slip"},
    ]
    with pytest.raises(EvalsqlError, match="has --metric f1"):
        mine.log.variant(dev_score=0.6, metric="wer")
    copy = evalsql.connect("copy.duckdb")
    Path("log.jsonl").write_text(mine.log.export())
    copy.ingest("log.jsonl", into="log")
    assert copy.sql("from reads order by entry").equals(mine.sql("from reads order by entry"))
    theirs.log.variant(dev_score=0.7)
    for options in ({}, {"replace": True}):
        with pytest.raises(EvalsqlError, match="campaign 'default' went on in two ways: yours with variant v0002"):
            mine.ingest(theirs.path, **options)
    assert [mine.ingest(theirs.path, campaign="sam").others for _ in range(2)] == [{"ledger": 4}, {}]
    assert mine.sql("select dev_score from variants where campaign = 'sam' order by 1")[0].to_pylist() == [0.5, 0.7]


def test_entries_that_were_moved_to_another_campaign_stay_moved():
    mine, theirs = filled("mine", {"a": [1], "b": [1]}), evalsql.connect("theirs.duckdb")
    mine.log.read(dataset="holdout", purpose="release", arm="b", campaign="slip")
    mine.log.variant(dev_score=0.5, campaign="slip")
    theirs.ingest(mine.path)
    mine.log.move("slip", "meant", variant="v0001")
    theirs.ingest(mine.path)
    assert contents(theirs)["_ledger"] == contents(mine)["_ledger"]
    # This export has gaps in its entries, and lacks the campaign that they came from.
    mine.export("part.duckdb", arms="a")
    (part := evalsql.connect("part.duckdb")).log.variant(dev_score=0.6, campaign="meant")
    part.ingest(mine.path)
    assert part.sql("select dev_score from variants order by 1")[0].to_pylist() == [0.5, 0.6]


def test_every_public_table_and_column_has_a_comment():
    mine = filled("mine", {"a": [1], "b": [1]})
    mine.remove("b")
    mine.export("out.duckdb")
    bare = """
        select name from (
            select table_name || '.' || column_name as name, comment, internal from duckdb_columns()
            union all select table_name, comment, internal from duckdb_tables()
            union all select view_name, comment, internal from duckdb_views()
        )
        where not (internal or starts_with(name, '_')) and comment is null
    """
    for path in (mine.path, "out.duckdb"):
        with duckdb.connect(path, read_only=True) as connection:
            assert connection.execute(bare).fetchall() == []


def test_a_folder_keeps_every_type_of_an_own_table():
    mine = filled("mine", {"a": [1]})
    with duckdb.connect(mine.path) as connection:
        connection.execute(
            """create table "Odd/one" as
            select 170141183460469231731687303715884105727::hugeint as big, '{"a":1}'::json as j, 'nan'::float as f,
                interval '1 microsecond' as gap, 'b'::enum('a', 'b') as kind, [{'x': 1.5::decimal(4, 2)}] as nested;
            create table nothing (a date)"""
        )
    mine.export("out")
    (back := evalsql.connect("back.duckdb")).ingest("out")
    assert contents(back) == contents(mine)
    assert parquet.read_table("out/results.parquet").to_pylist() == mine.sql("from results").to_pylist()


def test_an_older_database_is_merged_and_left_as_it_is():
    old = gzip.decompress((FIXTURES / "store/0002_ledger.duckdb.gz").read_bytes())
    for name in ("old.duckdb", "upgraded.duckdb"):
        Path(name).write_bytes(old)
    evalsql.connect("back.duckdb").ingest("old.duckdb")
    assert Path("old.duckdb").read_bytes() == old
    assert contents(evalsql.connect("back.duckdb")) == contents(evalsql.connect("upgraded.duckdb"))


def test_an_older_folder_is_upgraded_on_its_way_in(monkeypatch):
    filled("mine", {"a": [1, 0]}).export("out")
    Path("9999_later.sql").write_text(
        "alter table _results add column twice double; update _results set twice = 2 * score"
    )
    monkeypatch.setattr(schema, "migrations", lambda known=schema.migrations(): [*known, Path("9999_later.sql")])  # noqa: B008
    (back := evalsql.connect("back.duckdb")).ingest("out")
    assert back.sql("select sum(twice) as total from _results").to_pylist() == [{"total": 2}]


def test_what_cannot_be_merged_or_written_is_explained(cli):
    filled("results", {"a": [1]})
    cli("export", "out")
    cli("export", "out.duckdb", "--arm", "a")
    with duckdb.connect("foreign.duckdb") as connection:
        connection.execute("create table t (a int)")
    Path("cut.duckdb").write_bytes(Path("out.duckdb").read_bytes()[:13_000])
    Path("full").mkdir()
    Path("full/notes.txt").touch()
    for words, message in {
        "export out": "add --replace",
        "export full --replace": "something else than an export",
        "export results.duckdb --replace": "the database itself",
        "export x.parquet": "a .duckdb file or a folder",
        "export no/where": "no folder no",
        "export x aa": "no arm 'aa'",
        "ingest results.duckdb": "the database itself",
        "ingest foreign.duckdb": "not evalsql's",
        "ingest cut.duckdb": "cut.duckdb cannot be read",
        "ingest .": "out is an export",
        "ingest out --arm b": "merged as it is",
        "run delta a a --from out": "Merge it with",
    }.items():
        assert message in cli(*words.split(), status=2).stderr
    cli("export", "out", "--replace")
    shutil.copy("out/arms.parquet", "out/results.parquet")
    assert "has changed since" in cli("ingest", "out", status=2).stderr
    Path("out/evalsql-export.json").write_text('{"format": "9999_later", "tables": {}}')
    assert "newer evalsql" in cli("ingest", "out", status=2).stderr
    Path("out/evalsql-export.json").write_text("[]")
    assert "is damaged" in cli("ingest", "out", status=2).stderr
    assert not [*Path().glob(".evalsql-*")]


def test_everything_follows_a_renamed_arm(cli, caplog):
    mine = everything("results")
    mine.ingest(frame([{"arm": "a", "model": "a"}]), into="prices")
    Path("then.jsonl").write_text(mine.log.export())
    before, delta = contents(mine), mine.run("delta", baseline="a", candidate="b")["delta"]
    for arm in ("a", "harness"):
        assert cli("mv", arm, f"{arm}'s new").stdout == f"Renamed '{arm}' to '{arm}'s new'.\n"
    assert "still says 'a' in model" in caplog.text
    with store.reading(mine.path) as connection:
        for name, columns in tables_in(connection).items():
            assert (
                "arm" not in columns or not connection.execute(f"from {name} where arm in ('a', 'harness')").fetchall()
            )
    assert mine.run("delta", baseline="a's new", candidate="b")["delta"] == delta
    Path("now.jsonl").write_text(mine.log.export())
    assert json.loads(mine.log.export().splitlines()[0])["arm"] == "a's new"
    assert [mine.ingest(each, into="log").added for each in ("then.jsonl", "now.jsonl")] == [0, 0]
    for words, message in {
        ("b", "c"): "already",
        ("b", "c@latest"): "picked by its time",
        ("a", "d"): "no arm 'a'",
        ("b", " "): "blank",
    }.items():
        assert message in cli("mv", *words, status=2).stderr
    for arm in ("a", "harness"):
        mine.rename(f"{arm}'s new", arm)
    assert contents(mine) == before
