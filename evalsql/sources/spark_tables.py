"""Parquet files and Spark's tables as the readers' staged tables, each with the data frame that holds its rows."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

import pyarrow

from evalsql.errors import EvalsqlError, listing
from evalsql.readers.columns.vocabulary import Vocabulary
from evalsql.readers.files.finding import TABLE_SUFFIX, InputFile, expand_to, label
from evalsql.readers.formats.any_format import format_of, read_tables, with_partitions
from evalsql.readers.harness_tables import harness_of
from evalsql.readers.read_options import ReadOptions
from evalsql.readers.staging.loading import Staging
from evalsql.readers.staging.staged_table import Column, RowOrigin, StagedTable

INSTEAD = "Spark reads Parquet files and its own tables. Convert it, or leave --spark out."


class TableName(str):
    """The name of a table in Spark's catalog, as opposed to a path."""


def is_url(given: object) -> bool:
    return isinstance(given, str) and "://" in given


def refuse_unreadable(given: Sequence[Any], options: ReadOptions) -> None:
    """Say what Spark cannot read, before it takes the time to start."""
    if options.reader not in (None, "table", "parquet"):
        raise EvalsqlError(f"--reader {options.reader} cannot be used with --spark. {INSTEAD}")
    if options.compute:
        raise EvalsqlError("--compute does not run on Spark. Leave --spark out.")
    if options.duplicates not in (None, "refuse"):
        raise EvalsqlError(f"--duplicates {options.duplicates} does not run on Spark. Leave --spark out.")
    for file in _local_files(given):
        if file.path is None:
            raise EvalsqlError(f"A {type(file.frame).__name__} is not a Spark DataFrame. {INSTEAD}")
        if format_of(file) != "parquet":
            raise EvalsqlError(f"{file.name} is not Parquet. {INSTEAD}")
        if file.on_disk.name.startswith(("_", ".")):
            raise EvalsqlError(f"Spark would skip {file.name}, for the first character of its name. Rename it.")
        if harness := harness_of(file, options):
            raise EvalsqlError(
                f"{file.name} was written by {harness.name}, whose reader does not run on Spark. "
                "Name its columns with --map, or leave --spark out."
            )


def read(
    staging: Staging, spark: Any, given: Sequence[Any], vocabulary: Vocabulary
) -> Iterator[tuple[StagedTable, Any]]:
    """Each frame has `_origin`, `_row`, and the table's columns as c0, c1, ..."""
    # DuckDB reads only the footers, to gather files with equal columns.
    for table in read_tables(staging, _local_files(given), vocabulary):
        paths = [str(origin.file.on_disk.absolute()) for origin in table.origins]
        frame = _parquet(spark).parquet(*("file://" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path) for path in paths))
        found = {_path(url): url for url in frame.inputFiles()}
        if lost := [path for path in paths if Path(path) not in found]:
            raise EvalsqlError(f"Spark does not see {listing(lost)}. Rename it, or check that Spark has the same disk.")
        yield table, _placed(spark, frame, [found[Path(path)] for path in paths])
    for item in filter(_is_remote, given):
        if is_url(item):
            frame = _parquet(spark).option("mergeSchema", True).parquet(item)
            urls = sorted(frame.inputFiles())
            origins = [RowOrigin(InputFile(unquote(url), label(_path(url)), _path(url)), "parquet") for url in urls]
        else:
            name = item if isinstance(item, TableName) else "the data frame"
            frame, urls = spark.table(item) if isinstance(item, TableName) else item, []
            stem = name.split(".")[-1].strip("`") if isinstance(item, TableName) else label(item)
            origins = [RowOrigin(InputFile(name, stem), "spark", place=lambda _: "a row")]
        rows = _placed(spark, frame, urls)
        types = staging.connection.from_arrow(rows.limit(0).toArrow()).types
        columns = [Column(*column) for column in zip(frame.columns, rows.columns[2:], types[2:], strict=True)]
        vocabulary.check(origins[0].file, frame.columns)
        yield with_partitions(StagedTable(fetch=staging.fetch, columns=columns, origins=origins)), rows


def _is_remote(item: Any) -> bool:
    return isinstance(item, TableName) or is_url(item) or hasattr(item, "sparkSession")


def _local_files(given: Sequence[Any]) -> list[InputFile]:
    def refuse_pipe() -> NoReturn:
        raise EvalsqlError(f"A pipe cannot be used with --spark. {INSTEAD}")

    local = [item for item in given if not _is_remote(item)]
    files = expand_to(TABLE_SUFFIX, local, refuse_pipe)
    if local and not files:
        raise EvalsqlError(f"There are no Parquet files in {listing(map(str, local))}. Check the path.")
    return files


def _parquet(spark: Any) -> Any:
    """Spark's own reading of key=value folders would turn 007 into 7, and let a folder override a column."""
    return spark.read.option("recursiveFileLookup", True)


def _path(url: str) -> Path:
    return Path(unquote(urlsplit(url).path))


def _placed(spark: Any, frame: Any, urls: Sequence[str]) -> Any:
    """The frame with each row's file and position, if it has files, and with plainly named and typed columns."""
    place = ["_metadata.file_path", "_metadata.row_index"] if urls else ["''", "0L"]
    names = [f"c{number}" for number in range(len(frame.columns))]
    frame = frame.selectExpr(*place, "*").toDF("_file", "_row", *names)
    columns = [frame[field.name].cast(_plain_type(field)).alias(field.name) for field in frame.schema[2:]]
    frame = frame.select("_file", "_row", *columns)
    if len(urls) < 2:
        return frame.selectExpr("0 as _origin", "_row", *names)
    # Spark spells a local file's URL in two ways.
    numbered = {(spelling, number) for number, url in enumerate(urls) for spelling in (url, url.replace(":///", ":/"))}
    files = spark.createDataFrame(pyarrow.table([*zip(*numbered, strict=True)], ["_file", "_origin"]))
    known = "coalesce(int(_origin), raise_error('Cannot tell which file this is: ' || _file)) as _origin"
    return frame.join(files.hint("broadcast"), "_file", "left").selectExpr(known, "_row", *names)


def _plain_type(field: Any) -> Any:
    """Bytes and variants as text, and no collation, which could make ids equal that differ in case or padding."""
    if field.dataType.typeName() in ("binary", "variant"):
        return "string"
    bare = json.loads(field.json(), object_hook=lambda part: part | {"metadata": {}} if "metadata" in part else part)
    return type(field).fromJson(bare).dataType
