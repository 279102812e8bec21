"""Seeded results of any size and shape, written as the file a harness would export."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from benchmarks.timing import EVALSQL, once

PAIR = ["arm0", "arm1"]
# Every arm shares each case's difficulty and has its own luck, as real arms do.
RESULTS = """
with draws as (
    select
        arm, number, repeat,
        (hash(number) % 1000000) / 1e6 as ease,
        (hash(hash(number, arm, repeat)) % 1000000) / 1e6 as luck
    from range($arms) as arms (arm), range($cases) as cases (number), range($repeats) as repeats (repeat)
),

scored as (
    select *, least(1, 0.8 * ease + 0.2 * luck + 0.002 * (arm % 7)) as quality from draws
)

select
    'arm' || arm as arm,
    'case-' || number as case_id,
    repeat,
    'slice-' || (hash(number, 'slice') % $slices) as slice,
    if($graded, round(quality, 6), (quality > 0.4)::double) as score,
    'Question ' || number || repeat(' about this and that', $text // 20) as input,
    case
        when $transcript > 0 then repeat(md5(concat_ws('-', arm, number, repeat)), $transcript // 32)
        else 'Answer ' || md5((number + (luck > 0.8)::int * (arm + 1) * $cases)::varchar)
            || repeat(' and so on', $text // 10)
    end as output
from scored
-- Runs finish their cases in different orders.
order by scored.arm, if($arms <= 3, hash(number, scored.arm, 'order'), number)
"""


@dataclass(frozen=True)
class Shape:
    cases: int
    arms: int = 2
    slices: int = 20
    repeats: int = 1
    graded: bool = False
    # Characters of input and of output per case; 0 leaves those columns out.
    text: int = 0
    # Characters of an output that differs in every row, in place of that one.
    transcript: int = 0

    def write(self, folder: Path, suffix: str = ".parquet") -> Path:
        path = folder / ("-".join(f"{name}{int(value)}" for name, value in vars(self).items()) + suffix)
        if not path.exists():
            columns = ["arm", "case_id", "slice", "score"]
            columns += ["repeat"] * (self.repeats > 1) + ["input"] * (self.text > 0)
            columns += ["output"] * (self.text + self.transcript > 0)
            duckdb.execute(
                f"copy (select {', '.join(columns)} from ({RESULTS})) to $path", vars(self) | {"path": str(path)}
            )
        return path


def stored(folder: Path, shape: Shape) -> Path:
    """A database of these results, with a cost and a knob for each arm."""
    results = shape.write(folder)
    database, arms = results.with_suffix(".duckdb"), folder / "arms.csv"
    if not database.exists():
        arms.write_text("arm,cost_per_1k,depth\n" + "".join(f"arm{n},{n + 1},{n % 4}\n" for n in range(shape.arms)))
        once([*EVALSQL, "ingest", results, "--db", database])
        once([*EVALSQL, "ingest", arms, "--into", "arms", "--db", database])
    return database


def described(folder: Path, cases: int) -> Path:
    """Two arms with 15 columns of 2 to 8 values and 5 of numbers. A fifth of one group of two columns broke."""
    columns = [f"'v' || hash(100 * number + {n}) % {2 + n % 7} as column_{n}" for n in range(15)]
    columns += [f"hash(100 * number + {n}) % 3000 as column_{n}" for n in range(15, 20)]
    rows = f"""
        select 'arm' || run as arm, 'case-' || number as case_id, '2026-01-0' || run + 1 as run_date,
            {", ".join(columns)},
            (hash(100 * number + 50 + run) % 20 > 0 and not (
                run = 1 and column_1 = 'v1' and column_2 = 'v0' and hash(100 * number + 99) % 5 = 0
            ))::double as score
        from range(2) as runs (run), range($cases) as cases (number)
    """
    duckdb.execute(f"copy ({rows}) to $path", {"cases": cases, "path": str(path := folder / "described.parquet")})
    return path
