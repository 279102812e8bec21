"""Names and text as SQL, for the places that take no bound parameters: views, ATTACH and column names."""


def literal(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
