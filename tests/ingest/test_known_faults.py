"""Faults that other tools have shown when reading ordinary tables."""

import pytest

from evalsql import EvalsqlError

pytestmark = pytest.mark.usefixtures("any_size")


def test_null_and_nan_inside_an_object_are_unscored(write, read):
    path = write("a.jsonl", '{"id":1,"score":{"a":1}}\n{"id":2,"score":{"a":null}}\n{"id":3,"score":{"a":NaN}}\n')
    expected = [("1", "a", 1), ("2", "a", None), ("3", "a", None)]
    assert read(path, columns="case_id, metric, score") == expected
    assert read(path, columns="case_id, metric, score", map={"score": "score.a"}) == expected


def test_ids_that_collide_as_text_are_duplicates(write, read):
    with pytest.raises(EvalsqlError, match=r"Duplicate case '1' .* a\.jsonl, line 1 and at a\.jsonl, line 2"):
        read(write("a.jsonl", '{"id":1,"score":1}\n{"id":"1","score":0}\n'))


def test_the_same_ids_in_two_arms_pair(write, put, stored):
    put(write("a.jsonl", '{"id":1,"score":1}\n'), write("b.jsonl", '{"id":"1","score":0}\n'))
    assert stored("select count(*), count(distinct case_key), min(case_id) from _results") == [(2, 1, "1")]


@pytest.mark.parametrize(
    ("name", "layout"), [("a.jsonl", '{"id":1,"score":1,"output":"TEXT"}\n'), ("a.csv", "id,score,output\n1,1,TEXT\n")]
)
def test_unicode_line_separators_are_text(name, layout, write, read):
    text = "one\u2028two\x85three"
    assert read(write(name, layout.replace("TEXT", text)), columns="output") == [(text,)]


def test_half_a_surrogate_pair_is_replaced(write, read):
    path = write(
        "a.jsonl", '{"id":1,"score":1,"output":"a\\ud835b"}\n{"id":2,"score":0,"output":"\\ud835\\udc00\\\\ud835"}\n'
    )
    assert read(path, columns="score, output") == [(0, "\U0001d400\\ud835"), (1, "a\ufffdb")]


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "1000", "1e3", "7"],
        ["0x10", "1.1", "1.10", "16"],
        ["123456789012345678901234567", "9007199254740992", "9007199254740993"],
    ],
)
def test_ids_keep_their_spelling(ids, write, read):
    in_json = [f'"{each}"' if each[0] == "0" else each for each in ids]
    table = write("a.csv", "id,score\n" + "".join(f"{each},1\n" for each in ids))
    lines = write("a.jsonl", "".join(f'{{"id":{each},"score":1}}\n' for each in in_json))
    assert read(table) == read(lines) == [(each, 1) for each in ids]
