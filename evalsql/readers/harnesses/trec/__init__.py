"""trec_eval and ir_measures."""

import re

from evalsql.readers.harnesses.head import Head

# trec_eval pads its first column; ir_measures writes a measure's name second, and four decimals.
_LINE = rb"\S+ +\t\S+\t\S+\r?\n|\S+\t[A-Za-z][^\t\n]*\t-?\d+\.\d{4,}\r?\n"


def wrote(head: Head) -> bool:
    is_text = head.line.count(b"\t") == 2 and re.match(_LINE, head.line)
    return bool(is_text) or head.record.keys() == {"query_id", "measure", "value"}
