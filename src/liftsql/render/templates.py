"""Loading the Jinja templates in sql/, and calling their macros."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.ext import Extension

from liftsql import bundle, catalog
from liftsql.quoting import literal
from liftsql.render import fragments
from liftsql.render.query import LINE_BREAK, Query, verbatim

_FRAGMENTS = (
    *("all_of", "any_of", "negate", "when", "when_given", "cases", "pick", "numbered", "suffixed"),
    *("product", "grouped", "words", "leading", "partition", "group_by", "same"),
)


def template(path: str) -> Any:
    """The macros and settings that sql/`path`.sql defines."""
    return _environment().get_template(f"{path}.sql").module


def steps_of(query: Query) -> Any:
    """The template of the query's function."""
    return template(f"functions/{query.function.name}")


def planned(query: Query) -> Query:
    """`query` with the parts of the plan that its function's template asks for."""
    steps = steps_of(query)
    return replace(
        query,
        grid=steps.grid(query) if hasattr(steps, "grid") else "sample",
        has_prelude=hasattr(steps, "prelude") and bool(steps.prelude(query)),
        prepared="liftsql_prepared" if hasattr(steps, "extra_columns") else "liftsql_checked",
    )


def finished(text: str) -> str:
    """Rendered text as a statement: without blank lines, and with users' own line breaks put back."""
    return "\n".join(filter(None, (line.rstrip(" ") for line in text.split("\n")))).replace(LINE_BREAK, "\n")


class _KeepIndent(Extension):
    """Indents every line of a `{{ ... }}` like the line that it starts on, so that nested steps stay readable."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        def indented(match: re.Match[str]) -> str:
            line = source[source.rfind("\n", 0, match.start()) + 1 : match.start()]
            return f"{{{{ ({match[1]}) | nested({len(line) - len(line.lstrip())}) }}}}"

        return re.sub(r"\{\{ (.+?) \}\}", indented, source, flags=re.DOTALL)


class _OptionalCache(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes longer than a small job. A disk that is full only costs that time."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundle.TEMPLATES),
        undefined=jinja2.StrictUndefined,
        extensions=[_KeepIndent, "jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    with suppress(OSError, RuntimeError):
        environment.bytecode_cache = _OptionalCache(pattern="liftsql-%s.cache")
    environment.filters.update(
        nested=fragments.nested,
        sql=fragments.as_sql,
        literal=lambda value, query: verbatim(literal(value, query.dialect)),
    )
    environment.globals.update(
        {name: getattr(fragments, name) for name in _FRAGMENTS},
        constraints=[each.name for each in catalog.CONSTRAINTS],
        missing_cells=literal(catalog.MISSING),
        short_curve_rows_per_point=catalog.SHORT_CURVE_ROWS_PER_POINT,
        clashes=catalog.CLASHES,
        max_thresholds=catalog.MAX_THRESHOLDS,
    )
    return environment
