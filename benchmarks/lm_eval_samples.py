"""Writes a large lm-eval samples file shaped like five-shot GSM8K: long prompts, worked answers, two filters."""

import hashlib
import json
import random
from pathlib import Path

TIME = "2026-03-02T09-00-00.000000"
FILTERS = ("strict-match", "flexible-extract")
VOCABULARY = """a baker crate each of the sells buys 12 40 7 loaves café morning half twice remaining costs $3.50 so
total week friends shares how many more than per hour <<8*5=40>>40 left and then is"""


def write(folder: Path, megabytes: int, thinking: int = 0) -> Path:
    """Write a samples file of about this size, and its results file. Returns the samples file.

    Each output starts with `thinking` sentences, as a reasoning model's does.
    """
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"samples_word_sums_{TIME}.jsonl"
    generator = random.Random(0)
    sentences = [" ".join(generator.choices(VOCABULARY.split(), k=12)).capitalize() + "." for _ in range(5000)]
    cases = correct = 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            sample = _sample(cases, generator, sentences, thinking)
            for name in FILTERS:
                file.write(json.dumps({**sample, "filter": name}, ensure_ascii=False).encode() + b"\n")
            cases += 1
            correct += sample["exact_match"]
    results = {
        "results": {"word_sums": {f"exact_match,{name}": correct / cases for name in FILTERS}},
        "configs": {"word_sums": {"metric_list": [{"metric": "exact_match", "aggregation": "mean"}]}},
        "n-shot": {"word_sums": 5},
        "n-samples": {"word_sums": {"original": cases, "effective": cases}},
        "model_name": "acme/large",
    }
    (folder / f"results_{TIME}.json").write_text(json.dumps(results))
    return path


def _sample(number: int, generator: random.Random, sentences: list[str], thinking: int) -> dict:
    def problem() -> dict[str, str]:
        working = "\n".join(generator.choices(sentences, k=5))
        return {"question": " ".join(generator.choices(sentences, k=4)), "answer": f"{working}\n#### {number % 997}"}

    doc = problem()
    shots = "".join("Question: {question}\nAnswer: {answer}\n\n".format(**problem()) for _ in range(5))
    prompt = f"{shots}Question: {doc['question']}\nAnswer:"
    return {
        "doc_id": number,
        "doc": doc,
        "target": doc["answer"],
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"until": ["Question:"], "temperature": 0.0}}},
        "resps": [["".join(f"{each}\n" for each in generator.choices(sentences, k=thinking)) + problem()["answer"]]],
        "filtered_resps": [str(number % 997)],
        "filter": None,
        "metrics": ["exact_match"],
        "doc_hash": _sha256(json.dumps(doc, indent=2, ensure_ascii=False)),
        "prompt_hash": _sha256(prompt),
        "target_hash": _sha256(doc["answer"]),
        "exact_match": float(generator.random() < 0.6),
    }


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
