"""Times `db.run` in whichever evalsql is on PYTHONPATH: DATABASE QUERY PARAMETERS_AS_JSON."""

import json
import os
import sys
from pathlib import Path

from repeating import print_timed

import evalsql

path, query, parameters = sys.argv[1:]
# Away from any ./queries, which could be another tree's.
os.chdir(Path(path).parent)
database = evalsql.connect(path)
print_timed(lambda: database.run(query, **json.loads(parameters)), lambda table: table.to_pylist())
