"""Times a call in a running process."""

import json
import time
from statistics import median

CALLS = 11


def print_timed(call, as_rows=list):
    """Prints the median time, and the rows of a first call that is not timed."""
    rows, seconds = as_rows(call()), []
    for _ in range(CALLS):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"seconds": median(seconds), "rows": rows}))
