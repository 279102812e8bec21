"""Names that differ only in letter case."""

import pytest

SPLIT = "id,slice,score\n1,Math,1\n2,math,0\n3,law,1\n"
TOLD = "The slices 'Math' and 'math' differ only in letter case"


def test_slices_are_named_in_every_result_until_they_are_mended(write, cli):
    sides = write("old.csv", SPLIT), write("new.csv", SPLIT)
    assert TOLD in cli("compare", *sides).stdout
    cli("ingest", *sides)
    assert TOLD in cli("compare", "old", "new").stdout
    cli("ingest", *(write(side, SPLIT.lower()) for side in sides), "--replace")
    assert "letter case" not in cli("compare", "old", "new").stdout


def test_a_table_of_slice_labels_is_checked_too(write, put, caplog):
    put(write("labels.csv", "id,slice\n1,Math\n2,math\n"), into="slices")
    assert TOLD in caplog.text


@pytest.mark.parametrize("kind", ["arm", "dataset", "metric"])
def test_a_name_is_checked_against_those_that_are_stored(kind, write, put, caplog):
    put(write("a.csv", f"{kind},id,score\nGPT-4,1,1\n"))
    assert "letter case" not in caplog.text
    put(write("b.csv", f"{kind},id,score\ngpt-4,2,1\n"))
    assert f"The {kind}s 'GPT-4', 'gpt-4' differ only in letter case" in caplog.text


def test_an_arm_with_stray_spaces_in_json_is_told_of(write, read, caplog):
    read(write("a.jsonl", '{"arm":"old","id":1,"score":1}\n{"arm":"old ","id":2,"score":0}\n'))
    assert "The arms 'old', 'old ' differ only in letter case or outer spaces" in caplog.text
