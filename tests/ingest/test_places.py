"""Which files are one arm when only their paths can say, and which database goes with files read in place."""

import gzip
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest

import evalsql
from evalsql import EvalsqlError

SCORES = "select arm, score from results order by all"


def table(score, case="q"):
    return f"id,score\n{case},{score}\n"


@pytest.mark.parametrize(
    ("files", "arms"),
    [
        ("rag/chunk_256.csv rag/chunk_512.csv", "chunk_256 chunk_512"),
        ("rag/data_0100.csv rag/data_0500.csv", "data_0100 data_0500"),
        ("rag/part-1-gpt.csv rag/part-1-llama.csv", "part-1-gpt part-1-llama"),
        ("gpt/results.csv llama/results.csv", "gpt/results llama/results"),
        ("a/out/part-0.csv b/out/part-1.csv", "a/out b/out"),
        ("lr=1/results.csv lr=2/results.csv", "lr=1/results lr=2/results"),
        ("results.gpt results.llama", "results.gpt results.llama"),
        ("v1/chunk_0.csv v1/chunk_1.csv v1/chunk_2.csv", "v1 v1 v1"),
        ("v1/day=1/part-0.csv v1/day=2/part-00007-3fa8-c000.csv", "v1 v1"),
        ("v1-00000-of-00002.csv v1-00001-of-00002.csv", "v1 v1"),
        ("split=dev/v1.csv split=test/v1.csv", "v1 v1"),
    ],
)
def test_files_are_the_same_arms_in_place_and_in_one_call_or_several(files, arms, write, read, put, stored):
    paths = [write(name, table(n, case=n)) for n, name in enumerate(files.split())]
    expected = sorted((arm, n) for n, arm in enumerate(arms.split()))
    put(*paths)
    assert read(*paths, columns="arm, score") == stored(SCORES) == expected
    for order in (paths, paths[::-1]):
        Path("results.duckdb").unlink()
        for path in order:
            put(path)
        assert stored("select count(distinct arm) from results") == [(len(set(arms.split())),)]
        assert put(*paths).added == 0


def test_replace_reaches_only_the_arm_of_that_file(write, put, stored):
    put(write("gpt/results.csv", table(1)))
    with pytest.raises(EvalsqlError, match="Leave --replace out to store this file as 'llama/results'"):
        put(write("llama/results.csv", table(2)), replace=True)
    put("llama/results.csv")
    put(write("llama/results.csv", table(3)), replace=True)
    assert stored(SCORES) == [("llama/results", 3), ("results", 1)]
    put("llama/results.csv", arm="results", replace=True)
    assert stored(SCORES) == [("llama/results", 3), ("results", 3)]


def test_a_moved_file_or_project_keeps_its_arm_and_rm_frees_the_name(write):
    evalsql.connect(write("old/a/v1.csv", table(1)).parents[1] / "r.duckdb").ingest("old/a/v1.csv")
    shutil.move("old", "new")
    database = evalsql.connect("new/r.duckdb")
    database.ingest(write("new/a/v1.csv", table(2)), replace=True)
    shutil.move("new/a", "b")
    assert database.ingest("b/v1.csv").added == 0
    assert database.sql(SCORES).to_pylist() == [{"arm": "v1", "score": 2}]
    database.remove("v1")
    assert list(database.ingest(write("c/v1.csv", table(3))).arms) == ["v1"]


def test_an_older_database_knows_where_its_files_lay(write, put):
    kept = Path(__file__).parents[2] / "fixtures/store/0002_ledger.duckdb.gz"
    write("results.duckdb", gzip.decompress(kept.read_bytes()))
    with duckdb.connect("results.duckdb") as connection:
        for arm, path in [("v1", "a/v1.csv"), ("v2", "v2/day=1/part-0.csv")]:
            connection.execute("update sources set path = ? where arm = ?", [str(Path(path).resolve()), arm])
    for path, arm in [("b/v1.csv", "b/v1"), ("a/v1.csv", "v1"), ("b/v2.csv", "b/v2"), ("v2/part-1.csv", "v2")]:
        assert list(put(write(path, table(1))).arms) == [arm]


def test_replace_is_advised_only_where_it_drops_no_other_file(write, put):
    put(write("v1/part-0.csv", table(1)))
    with pytest.raises(EvalsqlError, match="use --replace"):
        put(write("v1/part-0.csv", table(0)))
    with pytest.raises(EvalsqlError, match=r"holds rows from .*part-0\.csv") as refusal:
        put(write("v1/part-1.csv", table(0)))
    assert "--replace" not in str(refusal.value)


def test_replace_keeps_the_declared_direction_until_another_is_declared(write, put, stored):
    put(write("v1.csv", table(1)), contract={"direction": "lower"})
    put(write("v1.csv", table(2)), replace=True)
    assert stored("select value from contracts") == [("lower",)]
    put("v1.csv", contract={"direction": "higher"}, replace=True)
    assert stored("select value from contracts") == [("higher",)]


def test_arm_and_dataset_keep_the_columns_that_they_override(write, put, stored):
    path = write("x.csv", "id,model,split,score\n1,gpt-a,dev,1\n")
    put(path, arm="nightly", dataset="smoke")
    put(path, arm="gpt-a", dataset="dev")
    assert stored("select arm, dataset, meta from results order by 1") == [
        ("gpt-a", "dev", None),
        ("nightly", "smoke", '{"model":"gpt-a","split":"dev"}'),
    ]


def test_a_workbooks_lock_file_is_passed_over(write, read):
    lock = write("~$book.xlsx", "")
    assert read(lock, write("v1.csv", table(1))) == [("q", 1)]
    with pytest.raises(EvalsqlError, match="lock file"):
        read(lock)


def test_a_deep_glob_follows_links_but_not_in_circles(write, read):
    write("g/v1.csv", table(1))
    write("elsewhere/deep[1]/v2.csv", table(2))
    for name, target in [("x", "."), ("y", "."), ("z", "../elsewhere")]:
        Path("g", name).symlink_to(target)
    for pattern in ("g/**/*.csv", "g/**", "**/*.csv"):
        assert read(pattern, columns="arm") == [("v1",), ("v2",)]


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("arm,id,score\na,q,1\nb,q,1\n", "my runs $(date).csv"),
        ("Question ID,id,score\na,q,1\n", "case_id=Question ID"),
    ],
)
def test_advice_quotes_the_users_text(content, word, write):
    path = write("my runs $(date).csv", content)
    with pytest.raises(EvalsqlError) as refusal:
        evalsql.connect().compare(path, write("one.csv", "id,score\nq,1\n"))
    assert f" '{word}'" in str(refusal.value).rpartition("--")[2]


@pytest.fixture
def labelled(write, put):
    for name in ("a.csv", "b.csv", "out/a/r.csv", "out/b/r.csv"):
        write(name, "id,score,slice\nq,1,own\n")
    put("a.csv", arm="kept")
    put(write("labels.csv", "id,slice\nq,borrowed\n"), into="slices")


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        ("a.csv b.csv", "own"),
        ("a b --from a.csv --from b.csv", "own"),
        ("a.csv b.csv --db results.duckdb", "borrowed"),
        ("a b --from a.csv --from b.csv --db results.duckdb", "borrowed"),
        ("kept b.csv", "borrowed"),
    ],
)
def test_files_take_labels_only_from_a_database_that_is_named(arguments, label, labelled, cli, caplog):
    assert label in cli("run", "discordance", *arguments.split(), "--format", "csv").stdout
    assert ("slice label in results.duckdb" in caplog.text) == (label == "borrowed")


def test_the_environment_names_a_database(labelled, monkeypatch):
    monkeypatch.setenv("EVALSQL_DB", "results.duckdb")
    assert evalsql.connect(source="a.csv").sql("select slice from results").to_pylist() == [{"slice": "borrowed"}]


@pytest.mark.parametrize(("database", "label"), [(None, "own"), ("results.duckdb", "borrowed")])
def test_a_printed_command_takes_the_same_labels(database, label, labelled, cli):
    handle = evalsql.connect(database)
    with handle.answer("discordance", {"baseline": "a.csv", "candidate": "b.csv"}) as answer:
        command = answer.origin.command(handle.catalog().root("discordance"))
    assert label in cli(*shlex.split(command)[1:], "--format", "csv").stdout


@pytest.mark.parametrize("arguments", ["a.csv b.csv", "out/a out/b", "a b --from a.csv --from b.csv"])
def test_files_do_not_wait_for_a_database_that_is_not_named(arguments, labelled, process, monkeypatch):
    monkeypatch.setenv("EVALSQL_WAIT", "0")
    with duckdb.connect("results.duckdb"):
        assert "own" in process("run", "discordance", *arguments.split()).stdout


@pytest.mark.parametrize("folder", ["out", "out/a"])
def test_a_stored_arm_wins_over_a_folder_of_its_name(folder, labelled, put, cli):
    put("a.csv", arm=folder)
    assert "borrowed" in cli("run", "discordance", folder, "b.csv").stdout
