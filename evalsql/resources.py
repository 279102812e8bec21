"""Where the files that ship inside the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
QUERIES = PACKAGE / "queries"
MIGRATIONS = PACKAGE / "migrations"
