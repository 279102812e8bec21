"""One query file: a TOML header and a Jinja SELECT."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2

from evalsql.errors import EvalsqlError, raise_if_interrupt, unknown
from evalsql.query.files.parameters import Parameter
from evalsql.query.templates import environment, lines
from evalsql.query.templates.cache import remembered
from evalsql.query.templates.lines import LineError
from evalsql.query.templates.pivots import spread_lists

MAX_BYTES = 1_000_000
HEADER_KEYS = {
    **dict.fromkeys(("help", "accepts", "shown_as", "batches", "empty"), str),
    **dict.fromkeys(("check", "materialize", "needs_database"), bool),
    **dict.fromkeys(("guards", "refusals", "hide_empty"), list),
    "params": dict,
    "split": dict,
}
REFUSAL_LAYOUT = ".refusal.jinja"
_OPENING_COMMENT = re.compile(r"\s*/\*(.*?)\*/", re.DOTALL)
# An opening comment in prose is a comment; one with a line of TOML is a header.
_TOML_LINE = re.compile(r"""^\s*(\[params|[\w-]+\s*=\s*(["'\[{]|true\b|false\b))|^\s*(help|check)\s*=""", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Query:
    name: str
    path: Path
    builtin: bool
    help: str
    # Those it declares itself; `Step.parameters` adds the inherited ones.
    parameters: Mapping[str, Parameter]
    has_header: bool
    check: bool
    # The status of a check that gives no rows.
    empty: str
    # Guards run before the query. Refusals are guards that read its rows, and run before anything else does.
    guards: tuple[str, ...]
    refusals: tuple[str, ...]
    # What words refusals and notes before it runs. `show` cannot print that, so for a guard it prints `shown_as`.
    refusal_layout: "QueryTemplate | None"
    shown_as: str | None
    # A query whose options it takes and ignores, so that one set of flags serves both.
    accepts: str | None
    # A materialised step that it reads. It is run for one `batch` of that step's rows at a time, to bound memory.
    batches: str | None
    # Columns that a table for people leaves out when they hold nothing.
    hide_empty: tuple[str, ...]
    # The `list` of comparisons that it reads, if it is handed none. If their metrics are defined differently, it runs
    # once for each, and the rows are put in `order`.
    split: Mapping[str, str]
    materialize: bool
    needs_database: bool
    # What it refs, then its guards.
    dependencies: list[environment.Reference]
    variables: list[str]
    template: "QueryTemplate"


class QueryFileError(EvalsqlError):
    """A fault in a query file, with its place."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}{f':{line}' if line else ''}: {problem}")
        self.path, self.problem, self.line = path, problem, line


@contextmanager
def blamed_on(path: Path, line: int | None = None) -> Iterator[None]:
    """Report what goes wrong in reading a file as that file's fault."""
    try:
        yield
    except QueryFileError:
        raise
    except jinja2.TemplateSyntaxError as error:
        raise QueryFileError(path, f"Jinja cannot read this: {error.message}", error.lineno) from None
    except LineError as error:
        raise QueryFileError(path, str(error), error.line or line) from None
    except UnicodeError:
        raise QueryFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except (RecursionError, SyntaxError, MemoryError):
        raise QueryFileError(path, "This is nested too deeply to read. Split it up.") from None
    except (OSError, ValueError, EvalsqlError) as error:
        raise QueryFileError(path, str(error), line) from None


class QueryTemplate:
    """A query's body. Whatever goes wrong in it is reported at its file and line."""

    def __init__(self, path: Path, jinja: jinja2.Environment, code: CodeType) -> None:
        self._path, self._jinja, self._code = path, jinja, code

    @cached_property
    def _template(self) -> jinja2.Template:
        """Most steps are loaded only for their parameters."""
        template = self._jinja.template_class.from_code(self._jinja, self._code, self._jinja.make_globals(None))
        # Jinja then writes this name, with the template's lines, into tracebacks.
        template.filename = str(self._path)
        return template

    def render(self, values: Mapping[str, Any], **functions: Any) -> lines.Rendered:
        try:
            self._template.environment.steps = 0  # type: ignore[attr-defined]
            marked = self._template.render(values, **functions)
        except EvalsqlError:
            raise
        except jinja2.TemplateSyntaxError as error:
            with blamed_on(Path(error.filename or self._path)):
                raise
        except Exception as error:  # A template can make Python raise nearly anything.
            raise_if_interrupt(error)
            raise QueryFileError(self._path, _render_problem(error), self._line(error)) from None
        with blamed_on(self._path):
            return lines.unmark(marked)

    def _line(self, error: Exception) -> int | None:
        from traceback import walk_tb

        frames = walk_tb(error.__traceback__)
        return next((line for frame, line in frames if frame.f_code.co_filename == str(self._path)), None)


def _render_problem(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return (
            f"There is no macro file '{error.name}'. Yours live in the macros/ folder of a query folder. "
            "The built-in formulas are SQL functions, which need no import."
        )
    if isinstance(error, jinja2.UndefinedError):
        return f"{error}. Declare each parameter under [params]."
    return f"Jinja cannot render this: {str(error).rstrip('.')}."


def read_source(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise EvalsqlError(f"The file is over {MAX_BYTES:,} bytes. Give long lists as a parameter of type table.")
    return path.read_text(encoding="utf-8-sig")


def load(path: Path, jinja: jinja2.Environment, *, builtin: bool) -> Query:
    with blamed_on(path):
        source = read_source(path)
        # Only analysts' files pay for tracing their lines.
        header, references, variables, code = remembered(
            f"{'built-in' if builtin else 'traced'} query\n{source}",
            lambda: _analyse(source, jinja, traced=not builtin),
        )
        guards = tuple(map(str, header.get("guards", ())))
        if header.get("empty", "unknown") not in ("pass", "fail", "unknown"):
            raise LineError('empty is "pass", "fail" or "unknown".', key_line(source, "empty"))
        return Query(
            name=path.stem,
            path=path,
            builtin=builtin,
            help=header.get("help", "").strip(),
            parameters=declared_parameters(header, source),
            has_header=bool(header),
            check=header.get("check", False),
            empty=header.get("empty", "unknown"),
            guards=guards,
            refusals=tuple(map(str, header.get("refusals", ()))),
            refusal_layout=_refusal_layout(path.with_suffix(REFUSAL_LAYOUT), jinja),
            shown_as=header.get("shown_as"),
            accepts=header.get("accepts"),
            batches=header.get("batches"),
            hide_empty=tuple(header.get("hide_empty", ())),
            split=header.get("split", {}),
            materialize=header.get("materialize", False) or header.get("check", False),
            needs_database=header.get("needs_database", True),
            dependencies=[*references, *((guard, {}, (), key_line(source, "guards")) for guard in guards)],
            variables=variables,
            template=QueryTemplate(path, jinja, code),
        )


def _refusal_layout(path: Path, jinja: jinja2.Environment) -> QueryTemplate | None:
    if not path.exists():
        return None
    with blamed_on(path):
        source = read_source(path)
        return QueryTemplate(
            path, jinja, remembered(f"refusal for {type(jinja)}\n{source}", lambda: jinja.compile(source))
        )


def declared_parameters(header: Mapping[str, Any], source: str = "") -> dict[str, Parameter]:
    parameters = {}
    for name, declared in header.get("params", {}).items():
        try:
            parameters[name] = Parameter.declare(name, declared)
        except EvalsqlError as error:
            raise LineError(str(error), key_line(source, name)) from None
    return parameters


def key_line(toml: str, key: str) -> int | None:
    """The line that sets a key or opens its table."""
    found = re.search(rf"^[ \t/*\[]*(params\.)?{re.escape(key)} *[=.\]]", toml, re.MULTILINE)
    return toml.count("\n", 0, found.start()) + 1 if found else None


def parse_header(text: str, keys: Mapping[str, Any]) -> dict[str, Any]:
    """TOML with only these keys, each of its type."""
    import json
    import tomllib

    try:
        header = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise LineError(f"This is not valid TOML: {error}.", int(line[1]) if line else None) from None
    for key, value in header.items():
        if key not in keys:
            raise LineError(str(unknown("key", key, keys)), key_line(text, key))
        if not isinstance(value, keys[key]):
            raise LineError(f"It cannot have {key} = {value!r}.", key_line(text, key))
    # A TOML date becomes its text, which is how a parameter reads one.
    return dict(json.loads(json.dumps(header, default=str)))


def split_header(source: str) -> tuple[dict[str, Any], str]:
    """A query file's header and its body."""
    lines.refuse_control_codes(source)
    header: dict[str, Any] = {}
    comment = _OPENING_COMMENT.match(source)
    if comment and _TOML_LINE.search(comment[1]):
        # Blank lines stand in for what is cut, so that line numbers stay those of the file.
        header = parse_header("\n" * source.count("\n", 0, comment.start(1)) + comment[1], HEADER_KEYS)
        source = "\n" * comment[0].count("\n") + source[comment.end() :]
    return header, source


def _analyse(
    source: str, jinja: jinja2.Environment, *, traced: bool
) -> tuple[dict[str, Any], list[environment.Reference], list[str], CodeType]:
    header, body = split_header(source)
    template = jinja.parse(spread_lists(body))
    references, variables = environment.references(template), environment.variables(template)
    if traced:
        lines.mark(template)
    return header, references, variables, jinja.compile(template)
