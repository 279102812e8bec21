"""A report's file: reports/NAME.toml in a query folder, with its templates beside it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalsql.errors import EvalsqlError, unknown
from evalsql.query.files.catalog import Catalog, Step
from evalsql.query.files.parameters import Parameter, resolve
from evalsql.query.files.query_files import blamed_on, declared_parameters, parse_header
from evalsql.query.templates.cache import remembered
from evalsql.resources import QUERIES

CASES_SUFFIX = ".cases.jinja"
KEYS: dict[str, Any] = {
    "help": str,
    "queries": list,
    "page": list,
    "choose": str | list,
    "document": str,
    "unknown": str,
    "params": dict,
    "fixed": dict,
    "without": list,
}


@dataclass(frozen=True)
class Definition:
    path: Path
    help: str
    steps: dict[str, Step]
    # Those of the steps that only the HTML page reads.
    page: frozenset[str]
    # Queries whose `query` column names the steps that suit the data, or the next of these to ask. With none, all run.
    choose: dict[str, Step]
    # The query whose one row is the report's JSON and YAML. Without one, they map each query to its rows.
    document: str | None
    # What its JSON and YAML say in place of null.
    unknown: str | None
    # Its own, then its queries'; the first declaration of a name wins.
    parameters: dict[str, Parameter]
    # Values that it gives its queries, which are not among its options.
    fixed: dict[str, Any]
    # The query that gives the page its cases, if NAME.cases.jinja asks for some.
    cases: Step | None = None

    @property
    def name(self) -> str:
        return self.path.stem

    def template(self, suffix: str) -> Path:
        return self.path.with_name(self.name + suffix)


def cases_step(catalog: Catalog, **using: Step) -> Step:
    """The cases of every dataset and metric that two arms share, or of another list."""
    listed = {"_requested": catalog.step(catalog.find("_shared", builtin=True))}
    return catalog.step(catalog.find("_review_excerpts", builtin=True), using or listed)


def size_of(cases: Step | None) -> dict[str, Parameter]:
    """The one option that a page's cases add to its report."""
    return {"review_rows": cases.query.parameters["review_rows"]} if cases else {}


def report_files(catalog: Catalog) -> dict[str, Path]:
    """An analyst's report shadows a built-in of the same name."""
    folders = [QUERIES, *reversed(catalog.folders)]
    paths = (path for folder in folders for path in sorted((folder / "reports").glob("*.toml")))
    return {path.stem: path for path in paths if not path.name.endswith(".test.toml")}


def find_report(catalog: Catalog, name: str) -> Definition:
    files = report_files(catalog)
    if name not in files:
        raise unknown("report", name, files)
    path = files[name]
    with blamed_on(path):
        source = path.read_text(encoding="utf-8-sig")
        header = remembered(f"report\n{source}", lambda: parse_header(source, KEYS))

        def step(query: object) -> Step:
            return catalog.step(catalog.find(str(query), builtin=path.is_relative_to(QUERIES)))

        steps = {str(query): step(query) for query in header.get("queries", ())}
        if not steps or header.get("document") not in (None, *steps):
            raise EvalsqlError('A report lists its queries, `document` among them, as in queries = ["delta"].')
        page = {str(query): step(query) for query in header.get("page", ()) if str(query) not in steps}
        steps |= page
        choosers = header.get("choose", [])
        choose = {str(query): step(query) for query in ([choosers] if isinstance(choosers, str) else choosers)}
        parameters = declared_parameters(header)
        for each in (*steps.values(), *choose.values()):
            parameters |= {key: value for key, value in catalog.parameters(each).items() if key not in parameters}
        cases = cases_step(catalog) if path.with_suffix(CASES_SUFFIX).exists() else None
        parameters = parameters | size_of(cases) | parameters
        parameters = {key: each for key, each in parameters.items() if key not in header.get("without", ())}
        fixed = header.get("fixed", {})
        fixed = resolve({key: parameters.pop(key) for key in fixed if key in parameters}, fixed)
    document, null_text = header.get("document"), header.get("unknown")
    return Definition(
        path,
        header.get("help", ""),
        steps,
        frozenset(page),
        choose,
        document,
        null_text,
        catalog.options(parameters),
        fixed,
        cases,
    )
