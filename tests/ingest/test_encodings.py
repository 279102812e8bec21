"""Tables that were not saved as UTF-8."""

import gzip
from pathlib import Path

import pytest

import evalsql
from evalsql.errors import EvalsqlError

WORDS = {
    "cp1251": ["математика", "история", "Сколько стоит доставка?"],
    "koi8_r": ["математика", "история", "Сколько стоит доставка?"],
    "cp932": ["数学", "配送について", "①日本語の質問です"],
    "cp1252": ["a naïve “answer”", "costs £5", "Größe"],
    "gb18030": ["数学问题", "退货", "付款方式"],
    "utf-16": ["数学", "история", "café"],
    "utf-16-le": ["数学", "история", "café"],
    "utf-8": ["\x1b$B é", "<meta charset=koi8-r>", "+BB8EQAQ4-"],
}


def table(words, plain_rows=0, repeats=1):
    slices = ["general"] * plain_rows + words * repeats
    return "id,slice,score\r\n" + "".join(f"q{number},{name},1\r\n" for number, name in enumerate(slices))


@pytest.fixture
def slices(read):
    return lambda path, **options: {name for (name,) in read(path, columns="distinct slice", **options)} - {"general"}


@pytest.mark.parametrize("encoding", WORDS)
@pytest.mark.parametrize(("plain_rows", "repeats"), [(0, 1), (0, 500), (5000, 1)])
def test_the_encoding_is_found_wherever_the_letters_are(encoding, plain_rows, repeats, slices):
    Path("a.csv").write_bytes(table(WORDS[encoding], plain_rows, repeats).encode(encoding))
    assert slices("a.csv") == set(WORDS[encoding])


def test_a_named_encoding_is_used_from_a_flag_or_the_project(slices):
    words = ["płatność", "wysyłka"]
    Path("a.csv.gz").write_bytes(gzip.compress(table(words).encode("cp1250")))
    assert slices("a.csv.gz", encoding="cp1250") == set(words)
    Path("evalsql.toml").write_text('[read]\nencoding = "cp1250"')
    assert (
        evalsql.connect(source="a.csv.gz").sql("select slice from results order by 1").column("slice").to_pylist()
        == words
    )
    Path("marked.csv").write_bytes(table(words).encode("utf-8-sig"))
    assert slices("marked.csv", encoding="cp1250") == set(words)


def test_json_in_a_code_page_is_read_by_following_the_advice(slices):
    Path("a.jsonl").write_bytes('{"id": 1, "slice": "история", "score": 1}\n'.encode("cp1251"))
    with pytest.raises(EvalsqlError, match=r"line 1: this is not UTF-8 text.*--encoding"):
        slices("a.jsonl")
    assert slices("a.jsonl", encoding="cp1251") == {"история"}


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "line 4: this is not utf-8 text"), ("klingon", "no encoding called"), ("hex", "no encoding called")],
)
def test_a_wrong_encoding_is_refused(encoding, message, slices):
    Path("a.csv").write_bytes(table(["café"], plain_rows=2).encode("cp1252"))
    with pytest.raises(EvalsqlError, match=message):
        slices("a.csv", encoding=encoding)
