"""A bare load, with no checks: FILE DATABASE."""

import sys

import duckdb

with duckdb.connect(sys.argv[2]) as connection:
    connection.execute("create table results as from read_parquet(?)", [sys.argv[1]])
