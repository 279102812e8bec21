"""Inspect AI's logs."""

from evalsql.readers.harnesses.head import Head

FILE_NAME = r"\d{4}-\d\d-\d\dT[\d+-]+_.+_([A-Za-z0-9]+\.eval$|[A-Za-z0-9]{22}\.json)"
_MEMBERS = (b"_journal/", b"header.json", b"samples/", b"summaries.json")


def wrote(head: Head) -> bool:
    match head.record:
        case {"eval": {"task": _, "model": _, "created": _}}:
            return True
    return head.zip_member.startswith(_MEMBERS)
