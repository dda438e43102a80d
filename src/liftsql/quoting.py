"""The only place where users' names and values become SQL text."""

import datetime
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal
from uuid import UUID

from liftsql.errors import LiftsqlError

type Dialect = Literal["duckdb", "spark"]


@dataclass(frozen=True)
class Expression:
    """SQL that the user wrote on purpose, where a column name is otherwise expected."""

    text: str


def sql(text: str) -> Expression:
    """Mark `text` as a SQL expression. A plain string is always a column name.

    >>> liftsql.sql("rate * exposure")
    Expression(text='rate * exposure')
    """
    if not isinstance(text, str) or not text.strip():
        raise LiftsqlError(f'sql() takes the text of an expression, such as "rate * exposure", not {text!r}.')
    return Expression(_storable(text))


def column_or_expression(text: str) -> str | Expression:
    """Read a command line's word: a column name, or `sql:` and an expression."""
    return sql(text.removeprefix("sql:")) if text.startswith("sql:") else text


_STRING = r"'(?:[^']|'')*'"


def strings_in(expression: str) -> set[str]:
    """The string constants of `expression`, as it spells them."""
    return set(re.findall(_STRING, expression))


def names_in(*expressions: str) -> list[str]:
    """The words and quoted names outside the strings, casts and comments of `expressions`. Any may be a column."""
    tokens = _STRING + r"""|--.*|::\s*\w+|"((?:[^"]|"")*)"|([^\W\d]\w*+)(?!\s*[('])|\w+"""
    found = (pair for expression in expressions for pair in re.findall(tokens, expression))
    return [quoted.replace('""', '"') or word for quoted, word in found if quoted or word]


def identifier(name: str, dialect: Dialect = "duckdb") -> str:
    """`name` as a quoted identifier."""
    quote = "`" if dialect == "spark" else '"'
    return quote + _storable(name).replace(quote, quote * 2) + quote


def literal(value: object, dialect: Dialect = "duckdb") -> str:
    """`value` as a constant of the matching SQL type."""
    match plain(value):
        case None:
            return "NULL"
        case bool() as flag:
            return "TRUE" if flag else "FALSE"
        case float() as number if not math.isfinite(number):
            return f"CAST('{number}' AS DOUBLE)"
        case float() as number:
            # Without an exponent, both engines would read a DECIMAL, which can land on another double.
            return _signed(repr(number) if "e" in repr(number) else f"{number!r}e0")
        case int() as number:
            return _signed(str(number))
        case Decimal() as number if number.is_finite():
            return _signed(f"{number:f}")
        case str() as text if dialect == "spark":
            # "${" would start a variable substitution, even inside quotes.
            escaped = _storable(text).replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{")
            return f"'{escaped}'"
        case str() as text:
            return "'" + _storable(text).replace("'", "''") + "'"
        case datetime.datetime() as moment:
            zoned = moment.tzinfo is not None and dialect == "duckdb"
            return f"{'TIMESTAMPTZ' if zoned else 'TIMESTAMP'} '{moment.isoformat(' ')}'"
        case datetime.date() as day:
            return f"DATE '{day.isoformat()}'"
        case UUID() as key:
            return f"'{key}'"
        case list() | tuple() as items:
            return "[" + ", ".join(literal(item) for item in items) + "]"
        case Mapping() as fields:
            return "{ " + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in fields.items()) + " }"
    raise LiftsqlError(f"{value!r} cannot be used as a value. Give text, a number, a boolean or a date.")


def plain(value: object) -> object:
    """A NumPy or Arrow scalar or array as the built-in value that it stands for; anything else unchanged."""
    if str(getattr(value, "dtype", "")) == "datetime64[ns]" and hasattr(value, "astype"):
        # Python's own dates hold no nanoseconds, so NumPy would give whole numbers.
        value = value.astype("datetime64[us]")
    for method in ("tolist", "to_list", "to_pylist", "as_py"):
        if hasattr(value, method):
            converted: object = getattr(value, method)()
            return converted
    return value


def _signed(number: str) -> str:
    # After a minus in a template, a bare negative number would start a comment.
    return f"({number})" if number.startswith("-") else number


def _storable(text: str) -> str:
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise LiftsqlError(f"{text!r} holds a character that SQL text cannot carry. Remove it.")
    return text
