"""What defines an Inspect score: the scorer, its options, and the models that it asks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evalsql.readers.harnesses import convert, settings
from evalsql.readers.harnesses.inspect_ai.declared_figures import scorers, unqualified

_MODEL_GRADED = re.compile(r"model_graded_(qa|fact)\d*")
_BY_RULE = re.compile(r"(match|includes|pattern|answer|choice|exact|f1|math)\d*")


def is_built_in(scorer: str) -> bool:
    """One of Inspect's own scorers of correctness."""
    return bool(_BY_RULE.fullmatch(scorer) or is_model_graded(scorer))


def is_model_graded(scorer: str) -> bool:
    return bool(_MODEL_GRADED.fullmatch(scorer))


class Judges:
    """Learns from the samples' transcripts which models each scorer asked, and in which role."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.scorers = scorers(spec)
        self.roles: dict[str, Any] = spec.get("model_roles") or {}
        self.asked: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
        self.watched: set[str] = set()

    def watch(self, sample: dict[str, Any]) -> None:
        spans: dict[object, str] = {}
        step = None
        for event in sample.get("events") or []:
            kind, is_scorer = event.get("event"), event.get("type") == "scorer"
            if kind == "span_begin" and (owner := event["name"] if is_scorer else spans.get(event.get("parent_id"))):
                spans[event["id"]] = owner
                self.watched.add(owner)
            # Older logs have steps in place of spans.
            elif kind == "step" and is_scorer:
                step = event["name"] if event["action"] == "begin" else None
                self.watched.add(event["name"])
            elif kind == "model" and (owner := spans.get(event.get("span_id"), step)):
                self.asked[owner].add((str(event["model"]), event.get("role")))

    def contract(self, name: str) -> dict[str, str]:
        scorer = self.scorers.get(name, {})
        given = settings.portable(scorer.get("options") or {})
        options = _defining(given)
        asked = self.asked.get(name) or set(self._declared(name, scorer))
        roles = sorted({role for _, role in asked if role in self.roles})
        tuning = [_tuning(model) for role in roles for model in convert.listed(self.roles[role])]
        models = sorted({model for model, _ in asked})
        grader = self.roles.get("grader") if "grader" in roles else None
        # `scoring` and `grader` are spelled as databases already hold them, so they are given only where that is fair.
        return settings.contract(
            self.spec["task"],
            version=settings.version(self.spec.get("task_version")),
            # Spelled out when empty too, so that a scorer which gains an option differs.
            scorer={unqualified(scorer["name"]): options or "default"} if scorer else None,
            scoring=(options or "default") if scorer and options == given else None,
            grader=grader.get("model") if isinstance(grader, dict) else None,
            judge=models[0] if len(models) == 1 else models,
            judge_settings=([each for each in tuning if each] or "default") if models and scorer else None,
        )

    def _declared(self, name: str, scorer: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
        """Where no call was seen: the models that the scorer's options name, directly or by role."""
        options, kind = scorer.get("options") or {}, unqualified(scorer.get("name", name))
        if is_model_graded(kind):
            role = options.get("model_role", "grader")
            role = role.get("name") if isinstance(role, dict) else role
            if options.get("model") or role not in self.roles:
                yield from (
                    (_name(model), None)
                    for model in convert.listed(options.get("model") or self.spec["model"])
                    if model
                )
                return
            roles = [role]
        elif name in self.watched or _BY_RULE.fullmatch(kind):
            return
        else:
            roles = [role for role in self.roles if role == "grader" or role in options.values()]
        yield from ((_name(model), role) for role in roles for model in convert.listed(self.roles[role]))


def _name(model: Any) -> str:
    return str(model["model"] if isinstance(model, dict) else model)


def _tuning(model: Any) -> Any:
    described = model if isinstance(model, dict) else {}
    return settings.of_judge({key: value for key, value in described.items() if key != "model"})


def _defining(options: Any) -> Any:
    """A scorer's own timeout can decide a score. That of a model in its options cannot."""
    if isinstance(options, list):
        return [_defining(item) for item in options]
    if not isinstance(options, dict):
        return options
    if "model" in options and options.keys() <= {"model", "config", "base_url", "model_args"}:
        return settings.of_judge(options)
    kept = {
        key: settings.of_judge(item) if key.endswith("config") else _defining(item) for key, item in options.items()
    }
    return {key: item for key, item in kept.items() if item != {} and not re.search("connections|concurren", key)}
