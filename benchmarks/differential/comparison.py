"""How the working tree's answer to a call differs from the revision's."""

import math
from itertools import zip_longest

RELATIVE = 1e-9
# What is left of a sum that cancels, as a share of the size of scores up to 1.
RESIDUE = 1e-14


def differences(old, new, scale):
    """Each kind of difference, with the first place where it shows."""
    if "crash" in new and "crash" not in old:
        return {"crashed": new["crash"].strip()}
    if _state(old) != _state(new):
        return {"refused in one only": _both(*(side.get(_state(side), "(answered)") for side in (old, new)))}
    found = {}
    if old.get("refusal") != new.get("refusal"):
        found["refusal worded differently"] = _both(old["refusal"], new["refusal"])
    if old.get("notes") != new.get("notes"):
        found["notes"] = _both(old["notes"], new["notes"])
    columns = old.get("columns", {})
    kept = [(name, kind) for name, kind in new.get("columns", {}).items() if name in columns]
    if kept != list(columns.items()):
        found["columns"] = _both(*_first_unequal(columns.items(), kept))
    if places := list(_unequal(old.get("values"), new.get("values"), scale, "")):
        kind = "row order" if _is_reordered(old["values"], new["values"], scale) else "numbers"
        found[kind] = "\n".join(places[:3]) + (f"\nand {len(places) - 3} more" if len(places) > 3 else "")
    if old.get("text") != new.get("text"):
        found["terminal text"] = _both(*_first_unequal(old["text"].split("\n"), new["text"].split("\n")))
    return found


def _state(answer):
    return next((key for key in ("crash", "refusal") if key in answer), "answer")


def _both(old, new):
    return f"was: {old}\nnow: {new}"


def _first_unequal(old, new):
    return next(pair for pair in zip_longest(old, new) if pair[0] != pair[1])


def _is_reordered(old, new, scale):
    if not isinstance(old, list) or len(old) != len(new):
        return False
    return all(any(not any(_unequal(row, other, scale, "")) for other in new) for row in old)


def _unequal(old, new, scale, place):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from _unequal(old[key], new.get(key, "(absent)"), scale, f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place or 'rows'}: was {len(old)} long, now {len(new)}"
        for position, pair in enumerate(zip(old, new, strict=False)):
            yield from _unequal(*pair, scale, f"{place}[{position}]")
    elif not _same(old, new, 0 if place.endswith(("p_value", "p_adjusted")) else RESIDUE * min(scale, 1)):
        yield f"{place}: was {old!r}, now {new!r}"


def _same(old, new, residue):
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=RELATIVE, abs_tol=residue) or repr(old) == repr(new)
    return type(old) is type(new) and old == new
