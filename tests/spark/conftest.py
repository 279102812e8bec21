import os
from contextlib import ExitStack

import pytest
from spark.lake import write

import evalsql

# The data is tiny, so the time goes on planning and compiling.
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """The one local session that the tests share."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = SETTINGS | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    return write(tmp_path_factory.mktemp("lake"))


@pytest.fixture(scope="session")
def sessions(lake, spark):
    """The lake, open on Spark and on DuckDB. Sharing these spares Spark from checking the rows for every query."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(evalsql.connect(**lake, spark=each).session()) for each in (spark.newSession(), None)
        ]
