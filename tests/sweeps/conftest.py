import pytest

import evalsql


@pytest.fixture(scope="session")
def example(fixtures, tmp_path_factory):
    """The 360-arm sweep of fixtures/sweep, stored. Tests only read it."""
    database = evalsql.connect(tmp_path_factory.mktemp("sweep") / "results.duckdb")
    database.ingest(fixtures / "sweep" / "results.parquet")
    database.ingest(fixtures / "sweep" / "arms.csv", into="arms")
    return database


@pytest.fixture(scope="session")
def example_report(example):
    return example.report(
        "sweep",
        baseline="champion",
        sweep="retrieval",
        confirm="sealed",
        null_arm="rerun-1",
        reruns=[f"rerun-{number}" for number in range(1, 6)],
        judge="grader-7, prompt 88fd",
        not_tested="embedding model, hybrid search",
        reindex="5.0 h, $9.07",
    )
