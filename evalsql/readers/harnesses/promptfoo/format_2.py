"""Format 2 as format 3. Its results lie in the order they finished, and only its table says whose each one is."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalsql.readers.harnesses.promptfoo.assertions import REAL_ERROR


class _Cell(NamedTuple):
    row: int
    column: int
    content: dict[str, Any]
    # Its row's variables, as text.
    shown: dict[str, Any]


def upgraded(summary: dict[str, Any]) -> dict[str, Any]:
    head, body = summary["table"]["head"], summary["table"]["body"]
    prompts = [_labelled(prompt) for prompt in head["prompts"]]
    cells = defaultdict(list)
    for row, line in enumerate(body):
        shown = dict(zip(head["vars"], line["vars"], strict=False)) if line else {}
        for column, content in enumerate(line["outputs"] if line else ()):
            if content:
                key = content.get("prompt"), content["pass"], content["score"], content.get("latencyMs")
                cells[key].append(_Cell(row, column, content, shown))
    results = []
    for result in summary["results"]:
        marks = result["success"], result["score"], result.get("latencyMs")
        # The earliest tables do not give the prompt as sent.
        if not (alike := cells[result["prompt"]["raw"], *marks] or cells[None, *marks]):
            raise ValueError("a result has no cell in the table")
        cell = alike.pop(_best(alike, result, prompts))
        results.append(_result(result, cell, body[cell.row], prompts[cell.column]))
    return summary | {"prompts": prompts, "results": results}


def _labelled(prompt: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(prompt, str):
        return {"raw": prompt, "label": prompt}
    return prompt | {"label": prompt.get("label") or prompt.get("display") or prompt["raw"]}


def _best(cells: list[_Cell], result: dict[str, Any], prompts: list[dict[str, Any]]) -> int:
    """The position of the cell that agrees most with the result. Cells that agree in everything are as good."""
    agreements = []
    for position, cell in enumerate(cells):
        agreements.append(agreement := list(_agreement(cell, result, prompts[cell.column])))
        if all(agreement):
            return position
    return agreements.index(max(agreements))


def _agreement(cell: _Cell, result: dict[str, Any], prompt: dict[str, Any]) -> Iterator[bool]:
    provider, output = result.get("provider"), (result.get("response") or {}).get("output")
    yield all(cell.shown.get(name, text) == text for name, text in result["vars"].items() if isinstance(text, str))
    yield not provider or cell.content.get("provider") in (None, provider.get("id"), provider.get("label"))
    yield prompt["label"].endswith(_labelled(result["prompt"])["label"])
    yield not isinstance(output, str) or str(cell.content["text"]).endswith(output)
    yield cell.content.get("gradingResult") in (None, result.get("gradingResult"))


def _result(result: dict[str, Any], cell: _Cell, line: dict[str, Any], prompt: dict[str, Any]) -> dict[str, Any]:
    response = result.get("response") or {}
    provider = result.get("provider") or {"id": cell.content.get("provider") or prompt.get("provider") or "provider"}
    # A failed assertion fills `error` too.
    is_error = result.get("error") and (response.get("error") or response.get("output") is None)
    return result | {
        "promptIdx": cell.column,
        "testIdx": cell.row,
        "provider": provider,
        "prompt": _labelled(result["prompt"]),
        "testCase": (line.get("test") or {"description": line.get("description"), "assert": _asserted(line)})
        | {"vars": result["vars"]},
        "response": {"cost": cell.content.get("cost") or None} | response,
        "failureReason": REAL_ERROR if is_error else 0,
    }


def _asserted(line: dict[str, Any]) -> list[dict[str, Any]]:
    """A test that is not logged is known by what was graded. A cell that errored has nothing graded."""
    graded = (cell["gradingResult"] for cell in line["outputs"] if cell and cell.get("gradingResult"))
    parts: list[Any] = max((each.get("componentResults") or [each] for each in graded), key=len, default=[])
    return [part["assertion"] for part in parts if part and part.get("assertion")]
