"""Running rendered steps in DuckDB."""
