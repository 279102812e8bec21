"""The package's version, and where the files that ship inside it are."""

from pathlib import Path

VERSION = "0.2.0"
PACKAGE = Path(__file__).parent
QUERIES = PACKAGE / "queries"
MIGRATIONS = PACKAGE / "migrations"
# The file that marks a folder as an export.
MANIFEST = "evalsql-export.json"
