"""Generated files, how to store them, and the values that options can take on them."""

import json
from dataclasses import dataclass, field


@dataclass
class World:
    name: str
    # The size of its scores, against which a rounding error near zero is judged.
    scale: float = 1
    is_binary: bool = False
    files: dict = field(default_factory=dict)
    # (method of the database, arguments, keywords), in order.
    setup: list = field(default_factory=list)
    # The files of results, and the contract to read them with, for calls that read in place.
    sources: list = field(default_factory=list)
    contract: dict = field(default_factory=dict)
    # For each option, the values to draw from.
    values: dict = field(default_factory=dict)
    # For each arm, the options that get past its faults. Those under None are needed whatever the arms.
    remedies: dict = field(default_factory=dict)

    def write(self, name, rows):
        self.files[name] = "".join(json.dumps(row) + "\n" for row in rows)
        return name

    def ingest(self, name, rows, **keywords):
        if rows:
            self.setup.append(("ingest", [self.write(name, rows)], keywords))
            if "into" not in keywords:
                self.sources.append(name)

    def needs(self, arm, **options):
        self.remedies.setdefault(arm, {}).update(options)


def case_id(number):
    """At most 12 bytes: DuckDB's hash() collides on longer ids that differ in two places."""
    return f"c{number:03}"
