import subprocess
import sys

import pytest
from harnesses.support import save

from evalsql.readers import harnesses

TABLES = {
    "plain.csv": 'id,output,score\n1,"[PASS] is what it said",1\n',
    "units.csv": "id,[ms] latency,score\n1,20,1\n",
    "plain.tsv": "id\tmetric\tscore\n1\tAP\t0.5000\n",
    "years.tsv": "id\tname\t2024\n1\tAP\t0.5000\n",
    "retrieval.jsonl": [{"doc_id": 1, "doc": "text", "score": 1}],
    "wrapped.jsonl": [{"id": 1, "raw": {"doc_id": 1, "doc": {}, "resps": [], "filtered_resps": []}}],
    "prompts.jsonl": [{"prompt": "a", "vars": {}, "success": True}],
    "measures.jsonl": [{"query_id": 1, "measure": "AP", "value": 0.5, "arm": "a"}],
    "array.json": [{"id": 1, "results": {"a": 1}, "eval": "x", "version": 3}],
    "responses.parquet": [{"doc": "a", "model_response": "b", "metric": "acc", "score": 1}],
    "empty.csv": "",
    "broken.jsonl": "{oops\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_an_ordinary_table_is_no_harness(name):
    assert harnesses.find(save(name, TABLES[name])) is None


def test_ordinary_tables_load_no_reader_and_no_pyarrow():
    paths = [str(save(name, content)) for name, content in TABLES.items()]
    script = """
import pathlib, sys
from evalsql.readers import harnesses
for path in sys.argv[1:]:
    harnesses.find(pathlib.Path(path))
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert not {"pyarrow", "evalsql.readers.harnesses.convert"} & set(loaded.stdout.split())


def test_a_loose_sign_of_one_harness_does_not_claim_anothers_file():
    totals = {"config_general": {}, "results": {"quiz|0": {"pass@k:k=1,n=4": 0.5}}}
    assert harnesses.find(save("results.json", totals)).name == "lighteval"
    sample = {"doc_id": 0, "doc": "a,[1] b,[PASS]", "resps": [], "filtered_resps": []}
    assert harnesses.find(save("rows.jsonl", [sample])).name == "lm-eval"
