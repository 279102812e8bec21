"""Where the results are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalsql.readers.read_options import ReadOptions

DEFAULT_DATABASE = Path("results.duckdb")


@dataclass(frozen=True)
class Location:
    """Where the results are: in the database, or in files or a Spark table read in place."""

    database: Path
    sources: Sequence[Any] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    spark: Any = None
    table: str | None = None
    # False for the default database, which may have nothing to do with files read in place.
    is_named: bool = True
    # The database that the environment or the project names, which a printed command need not.
    implied: Path | None = None

    def beside_files(self, with_stored: bool = False) -> Path | None:
        """The database, if files read in place use it. `with_stored` says that some arm was given by name."""
        return self.database if self.is_named or (with_stored and not self.sources) else None
