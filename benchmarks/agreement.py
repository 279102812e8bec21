"""What it means for the two engines to agree."""

import math
from collections.abc import Mapping


def differences(on_spark, on_duckdb, place=""):
    """Where two answers differ. Floats may differ in their last digits; types, order, nulls and text may not."""
    if isinstance(on_spark, Mapping) and isinstance(on_duckdb, Mapping) and list(on_spark) == list(on_duckdb):
        return [found for key in on_spark for found in differences(on_spark[key], on_duckdb[key], f"{place}.{key}")]
    if isinstance(on_spark, list) and isinstance(on_duckdb, list) and len(on_spark) == len(on_duckdb):
        pairs = enumerate(zip(on_spark, on_duckdb, strict=True))
        return [found for position, pair in pairs for found in differences(*pair, f"{place}[{position}]")]
    if isinstance(on_spark, float) and isinstance(on_duckdb, float):
        same = math.isclose(on_spark, on_duckdb, rel_tol=1e-9, abs_tol=1e-13) or repr(on_spark) == repr(on_duckdb)
    else:
        same = type(on_spark) is type(on_duckdb) and on_spark == on_duckdb
    return [] if same else [f"{place}: {on_spark!r} on Spark, {on_duckdb!r} on DuckDB"]
