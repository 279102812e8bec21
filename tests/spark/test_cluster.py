"""Starting, borrowing and connecting to Spark. Every server here is the test's own, on 127.0.0.1."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from pyarrow import parquet
from spark.conftest import SETTINGS
from spark.lake import BASE, NEW

import evalsql
from benchmarks.agreement import differences
from evalsql import EvalsqlError
from evalsql.spark.cluster import Cluster

pytestmark = pytest.mark.spark
PATIENCE_SECONDS = 120


@pytest.fixture
def answers(fixtures):
    """An export of our own, with its JSON column `meta`."""
    parquet.write_table(evalsql.connect(source=fixtures / "answers.csv").sql("from results"), "answers.parquet")
    return "answers.parquet"


def test_a_borrowed_session_is_left_as_it_was_found(spark, answers):
    mine = spark.newSession()
    mine.conf.set("spark.sql.ansi.enabled", "false")
    mine.conf.set("spark.sql.caseSensitive", "true")
    mine.range(3).createTempView("results")
    settings, tables = mine.conf.getAll, mine.sql("show tables").collect()
    database = evalsql.connect(spark=mine, source=answers)
    assert database.sql("select count(*) as n from results")["n"].to_pylist() == [800]
    with pytest.raises(EvalsqlError, match="CAST_INVALID_INPUT"):
        database.sql("select cast(arm as double) from results")
    assert (mine.conf.getAll, mine.sql("show tables").collect()) == (settings, tables)
    assert mine.table("results").count() == 3


def test_only_tallies_come_to_the_driver(spark, answers, monkeypatch):
    fetched, fetch = [], Cluster.fetch
    monkeypatch.setattr(Cluster, "fetch", lambda *arguments: fetched.append(rows := fetch(*arguments)) or rows)
    report = evalsql.connect(spark=spark, source=answers).report(
        "compare", baseline="full", candidate="quantized", format="json"
    )
    assert report["delta"][0]["cases"] == 400
    *tallies, sample = sorted(fetched, key=len)
    assert 0 < sum(map(len, tallies)) < 20 and len(sample) <= 100


def test_the_command_starts_spark_quietly_and_sets_the_gates_status(process, answers):
    command = ["run", "gate", "full", "quantized", "--from", answers, "--max-regressions", 0]
    on_spark, on_duckdb = process(*command, "--spark", "local[2]", status=1), process(*command, status=1)
    assert (on_spark.stdout, on_spark.stderr) == (on_duckdb.stdout, on_duckdb.stderr)
    assert [path.name for path in Path().iterdir()] == [answers]


def test_a_wrong_url_gets_one_line(process, answers):
    (line,) = process("run", "summary", "--from", answers, "--spark", "locl", status=2).stderr.splitlines()
    assert "local[2]" in line


def test_a_connect_address_that_refuses_is_given_up_on(answers):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"sc://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(EvalsqlError, match=r"^Cannot reach Spark[^\n]*$"):
            evalsql.connect(spark=url, source=answers).run("summary")


@pytest.fixture(scope="module")
def connect_server(tmp_path_factory):
    import pyspark

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    settings = SETTINGS | {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    command = [
        Path(pyspark.__file__).parent / "bin/spark-submit",
        *("--master", "local[2]", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *(word for name, value in settings.items() for word in ("--conf", f"{name}={value}")),
    ]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": str(Path(pyspark.__file__).parent)}
    with subprocess.Popen(command, env=environment, cwd=tmp_path_factory.mktemp("server")) as server:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not listening(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield f"sc://127.0.0.1:{port}"
        finally:
            server.terminate()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_compare_through_spark_connect(process, lake, connect_server):
    data = ["--db", lake["path"], "--from", lake["source"]]
    command = ["compare", BASE, NEW, "--metric", "graded", *data, "--format", "json"]
    on_spark, on_duckdb = process(*command, "--spark", connect_server), process(*command)
    assert differences(json.loads(on_spark.stdout), json.loads(on_duckdb.stdout)) == []
    assert on_spark.stderr == on_duckdb.stderr


def test_a_folder_with_no_database_through_spark_connect(answers, connect_server):
    parquet.write_to_dataset(parquet.read_table(answers), "lake", partition_cols=["arm"])
    on_spark, on_duckdb = (evalsql.connect(source="lake", spark=each) for each in (connect_server, None))
    sql = "select arm, case_id, score, output from results order by arm, case_id"
    assert on_spark.sql(sql) == on_duckdb.sql(sql)
    with pytest.raises(EvalsqlError, match=r"^The SQL: on Spark: \[CAST_INVALID_INPUT\][^\n]*$"):
        on_spark.sql("select cast(case_id as double) from results")
