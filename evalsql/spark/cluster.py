"""Reaching Spark, and running statements on it so that the session is left as it was found."""

import logging
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from evalsql.errors import EvalsqlError
from evalsql.query.files.functions import Function
from evalsql.spark.translate import to_spark

if TYPE_CHECKING:
    import pyarrow

SETTINGS = {
    # Otherwise a timestamp column from pandas makes a file unreadable, and ${...} in text is expanded.
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.variable.substitute": "false",
    # Spark's defaults, which the translated SQL relies on.
    "spark.sql.ansi.enabled": "true",
    "spark.sql.caseSensitive": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.orderByOrdinal": "true",
    # A damaged or vanished file must stop the run, not lose its rows.
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
}
QUIET = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
URLS = "Give --spark a URL such as local[2], spark://HOST:7077 or sc://HOST:15002"
CONNECT_RETRIES = 3
LONGEST_REASON = 600


class Cluster:
    """A SparkSession, borrowed for one look at the data."""

    def __init__(self, session: Any, cleanup: ExitStack) -> None:
        self.session, self._cleanup = session, cleanup
        # Sets our temporary views apart from the caller's, and from those of any other look.
        self.prefix = f"evalsql_{os.urandom(4).hex()}_"
        self.columns: dict[str, list[str]] = {}
        for name, value in SETTINGS.items():
            if session.conf.get(name).lower() != value:
                before = session.conf.get(name, None)
                cleanup.callback(*((session.conf.unset, name) if before is None else (session.conf.set, name, before)))
                session.conf.set(name, value)

    def define(self, name: str, frame: Any) -> None:
        frame.createTempView(self.prefix + name)
        self._cleanup.callback(self.session.catalog.dropTempView, self.prefix + name)

        self.columns[name] = frame.columns

    def upload(self, name: str, rows: "pyarrow.Table") -> None:
        from pyspark.sql.pandas.types import from_arrow_schema

        # Spark Connect takes an empty table only with a schema of its own kind.
        self.define(name, self.session.createDataFrame(rows, from_arrow_schema(rows.schema)))

    def frame(
        self,
        sql: str,
        values: Mapping[str, Any] | None = None,
        functions: Sequence[Function] = (),
        *,
        builtin: bool = True,
    ) -> Any:
        """DuckDB's SQL over the views defined so far, not yet run."""
        return self.session.sql(
            to_spark(sql, self.columns, self.prefix, builtin=builtin, functions=functions), args=values or None
        )

    def fetch(self, frame: Any) -> "pyarrow.Table":
        """Bring rows to the driver. The columns are numbered, since Spark's names may repeat."""
        return frame.toDF(*(f"column{number}" for number in range(len(frame.columns)))).toArrow()

    @contextmanager
    def explained(self, subject: object) -> Iterator[None]:
        try:
            yield
        except _failures() as error:
            reason = _reason(error).replace(self.prefix + "own_", "").replace(self.prefix, "")
            raise EvalsqlError(f"{subject}: on Spark: {reason}") from None


@contextmanager
def reach(spark: Any) -> Iterator[Cluster]:
    """`spark` is a running SparkSession, or the URL of one to start, and to stop afterwards."""
    if not find_spec("pyspark"):
        raise EvalsqlError("Spark is not installed. Install it with `pip install 'evalsql[spark]'`.")
    if not (isinstance(spark, str) or hasattr(spark, "createDataFrame")):
        raise EvalsqlError(f"spark must be a SparkSession or a URL such as local[2], not {type(spark).__name__}.")
    with ExitStack() as cleanup:
        cleanup.enter_context(_hushed())
        try:
            if isinstance(spark, str):
                spark = _connect(spark, cleanup) if spark.startswith("sc://") else _start(spark, cleanup)
            cluster = Cluster(spark, cleanup)
        except ImportError as error:
            raise EvalsqlError(
                f"Spark is incomplete: {error} Install it with `pip install 'evalsql[spark]'`."
            ) from None
        except _failures() as error:
            raise EvalsqlError(f"Cannot reach Spark: {_reason(error)} {URLS}, and check that it runs.") from None
        try:
            yield cluster
        finally:
            # A lost cluster cannot be tidied, and has been reported already.
            with suppress(*_failures()):
                cleanup.close()


def _connect(url: str, cleanup: ExitStack) -> Any:
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession

    # Unlike the builder, this leaves the process's default session alone.
    session = SparkSession(url)
    cleanup.callback(session.stop)
    # By default a wrong address is tried for ten minutes.
    session.client.set_retry_policies([DefaultPolicy(max_retries=CONNECT_RETRIES)])
    session.conf.get("spark.sql.ansi.enabled")
    session.client.set_retry_policies([DefaultPolicy()])
    return session


def _start(master: str, cleanup: ExitStack) -> Any:
    if not shutil.which("java", path=f"{home}/bin" if (home := os.environ.get("JAVA_HOME")) else None):
        raise EvalsqlError(
            f"Spark needs Java 17 or later, and there is none {'in JAVA_HOME' if home else 'on the PATH'}. Install it "
            "(on Debian, `apt install default-jre-headless`), or use a Spark Connect address, sc://HOST:15002."
        )
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    if running := SparkContext._active_spark_context:
        if running.master != master:
            raise EvalsqlError(
                f"This process already runs Spark on {running.master}. Pass its SparkSession as `spark`."
            )
        return SparkSession.builder.getOrCreate()
    settings = QUIET
    if master.startswith("local"):
        settings = QUIET | LOOPBACK
        # The workers of a local cluster read this instead.
        if "SPARK_LOCAL_IP" not in os.environ:
            os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
            cleanup.callback(os.environ.pop, "SPARK_LOCAL_IP")
    with _java_log():
        session = SparkSession.builder.master(master).appName("evalsql").config(map=settings).getOrCreate()
    cleanup.callback(session.stop)
    return session


@contextmanager
def _java_log() -> Iterator[None]:
    """A Java process started here inherits a file for its stderr. That is shown only if it fails to start."""
    from pyspark.errors import PySparkRuntimeError

    with tempfile.TemporaryFile() as log:
        sys.stderr.flush()
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        except PySparkRuntimeError:
            log.seek(0)
            reasons = re.findall(r"(?:Exception|Error|error)\w*(: .*)", log.read().decode(errors="replace"))
            reason = reasons[-1] if reasons else ""
            raise EvalsqlError(f"Spark did not start{reason}. It needs Java 17 or later. {URLS}.") from None
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


@contextmanager
def _hushed() -> Iterator[None]:
    """pyspark warns about versions of libraries, and logs each error with its stack before raising it."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    with warnings.catch_warnings(), ExitStack() as cleanup:
        warnings.filterwarnings("ignore", module="pyspark")
        from pyspark.logger import PySparkLogger

        for logger in map(PySparkLogger.getLogger, ("SQLQueryContextLogger", "DataFrameQueryContextLogger")):
            logger.addFilter(drop)
            cleanup.callback(logger.removeFilter, drop)
        yield


def _failures() -> tuple[type[Exception], ...]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    return PySparkException, Py4JError, ConnectionError


def _reason(error: Exception) -> str:
    """Spark's own sentence, without the plan, the SQL and the stack."""
    text = str(error)
    if coded := re.search(r"\[[A-Z_.]+\] .*", text):
        text = re.sub(r" ?SQLSTATE.*", "", coded[0])
    else:
        text = re.sub(r"^An error occurred.*\n: ", "", text).split("\n")[0]
    return text.strip()[:LONGEST_REASON].rstrip(".;") + "."
