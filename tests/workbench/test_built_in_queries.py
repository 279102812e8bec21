import pytest

from evalsql.query.files.catalog import Catalog
from evalsql.resources import QUERIES
from evalsql.workbench import check

TESTED = sorted(path.name.removesuffix(".test.toml") for path in QUERIES.rglob("*.test.toml"))


@pytest.mark.parametrize("name", TESTED)
def test_a_built_in_query_passes_its_data_tests(name):
    checked = check([name])
    assert [str(fault) for fault in checked.faults] == []
    assert checked.tests > 0


def test_no_other_built_in_file_raises_an_alarm():
    others = sorted(Catalog().builtin_files.keys() - TESTED)
    checked = check(others)
    assert [str(fault) for fault in checked.faults] == []
    assert checked.queries == len(others) > 0
