"""Damaged query files give rows or a clean error, never a traceback."""

import os
import random
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from evalsql.cli import cli

ROUNDS = int(os.environ.get("EVALSQL_FUZZ_ROUNDS", "25"))
SOUND = """/*
help = "Sound."
check = false
guards = []
needs_database = false
[params]
top = { type = "int", default = 2, min = 1, max = 9 }
side = { type = "choice", choices = ["left", "right"], default = "left" }
tags = { type = "list", default = ["a"] }
loud = { type = "bool", default = true }
word = { required = false, names = "", help = "Any." }
*/
{% from 'words.jinja' import quoted %}
select {{ quoted('arm') }}, {{ tags }}, {{ word }} -- why
{% for n in range(2) %}, {{ n * 2 }}{% endfor %}
from results {% if side == 'left' and loud %} where score > 0 {% endif %}
limit {{ top }};
"""
PIECES = [
    *"""{{ }} {% %} {# #} ' " /* */ -- ; ( ) [ ] { } = , . $ $1 ? \\ | ~ ** nan inf -1 1e999 0 true [] {} "" 2026-01-02
    "table" "json" "float" "arm" "_" no_loud ref ref('mine') ref('_levels',confidence=top) hints('_levels').z none
    range self loop raw endraw extends include é \0 \x1b \ufeff \U0001f600 '\\ud800' "\\u0000" top side word""".split(),  # noqa: SIM905
    "\n",
    "\r",
    "9" * 5000,
    "(" * 3000,
]


def damaged(chance):
    tokens = re.findall(r'"\w*"|\w+|\s+|.', SOUND)
    for _ in range(chance.choice([1, 1, 2, 4])):
        position = chance.choice([index for index, token in enumerate(tokens) if not token.isspace()])
        tokens[position : position + chance.choice([0, 1, 1, 3])] = chance.choice([[], [chance.choice(PIECES)]])
    return "".join(tokens)


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_query_file_gives_only_clean_errors(seed):
    chance = random.Random(seed)
    Path("queries").mkdir()
    statuses = set()
    for source in [SOUND, *(damaged(chance) for _ in range(ROUNDS))]:
        Path("queries/mine.sql").write_text(source, encoding="utf-8")
        for command in ("run mine", "show mine", "run mine --help", "check"):
            result = CliRunner().invoke(cli, command.split(), color=True, catch_exceptions=False)
            assert "failed unexpectedly" not in result.output, (source, command, result.output)
            assert result.exit_code in ((0, 1) if command == "check" else (0, 2)), (source, command, result.output)
            assert "\x1b" not in result.output
            statuses.add(result.exit_code)
    assert statuses == {0, 1, 2}
