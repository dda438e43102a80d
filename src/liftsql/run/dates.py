"""Refusing SQL that compares a date with a column of text in which dates are spelled another way."""

import re

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier, literal
from liftsql.run.engine import Engine

_DATE = r"(?P<type>(?:DATE|TIMESTAMP(?:TZ)?)\s*)?'(?:19|20)\d\d-[01]\d"
_COMPARISON = r"\s*(?:[<>=!]{1,2}|(?:NOT\s+)?(?:BETWEEN|IN\s*[(\[]))\s*"
_YEAR_LAST = r"\d\d?(?:[-./]\d\d?[-./]|[- ]?[A-Za-z]{3}[- ]?)\d\d(?:\d\d)?"
_YEAR_FIRST = r"(?:19|20)\d\d(?:[./]\d\d?[./]\d\d?|[01]\d[0-3]\d)"


def refuse_text_dates(argument: str, expression: str, engine: Engine) -> None:
    """As text, '15JAN2024' comes before '2024-01-01', so the comparison would run and pick the wrong rows."""
    if engine.dialect != "duckdb" or not re.search(_DATE, expression):
        return
    for column in (name for name, type in engine.source.columns.items() if type.startswith(("VARCHAR", "ENUM"))):
        cell = identifier(column)
        name = rf"(?:{re.escape(cell)}|(?<![\w\":]){re.escape(column)}(?![\w\"(]))"
        orders = (f"{name}{_COMPARISON}{_DATE}", f"{_DATE}[^']*'{_COMPARISON}{name}")
        found = [match for order in orders for match in re.finditer(order, expression, re.IGNORECASE)]
        if not found:
            continue
        # Beside a typed date the text is cast, which reads a year in front rightly.
        forms = _YEAR_LAST if all(match["type"] for match in found) else f"{_YEAR_LAST}|{_YEAR_FIRST}"
        spelled = f"CAST({cell} AS VARCHAR)"
        is_other = f"regexp_matches({spelled}, {literal(f'^(?:{forms})(?:$|[ T:])')})"
        for row in engine.rows(f"SELECT {spelled} AS value FROM {engine.source.sql} WHERE {is_other} LIMIT 1"):
            raise LiftsqlError(
                f'{argument}: column "{column}" holds text such as {row["value"]!r}, which does not compare with a '
                f"date. Say how to read it, as in strptime({cell}, '%d/%m/%Y'), or save dates as 2024-01-31."
            )
