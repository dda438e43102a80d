"""Refusing SQL that compares a date with a column of text in which dates are spelled another way."""

import re

from liftsql.errors import LiftsqlError
from liftsql.quoting import identifier
from liftsql.run.engine import Engine

_DATE = r"(?:(?:DATE|TIMESTAMP(?:TZ)?)\s*)?'\d{4}-\d\d"
_COMPARISON = r"\s*(?:[<>=!]{1,2}|(?:NOT\s+)?(?:BETWEEN|IN\s*[(\[]))\s*"


def refuse_text_dates(argument: str, expression: str, engine: Engine) -> None:
    """As text, '15JAN2024' comes before '2024-01-01', so the comparison would run and pick the wrong rows."""
    if engine.dialect != "duckdb" or not re.search(_DATE, expression):
        return
    for column in (name for name, type in engine.source.columns.items() if type.startswith(("VARCHAR", "ENUM"))):
        cell = identifier(column)
        name = rf"(?:{re.escape(cell)}|(?<![\w\"]){re.escape(column)}(?![\w\"(]))"
        if not re.search(rf"{name}{_COMPARISON}{_DATE}|{_DATE}[^']*'{_COMPARISON}{name}", expression, re.IGNORECASE):
            continue
        spelled = f"CAST({cell} AS VARCHAR)"
        is_other = rf"regexp_matches({spelled}, '\d') AND NOT regexp_matches({spelled}, '^\d{{4}}-\d\d')"
        for row in engine.rows(f"SELECT {spelled} AS value FROM {engine.source.sql} WHERE {is_other} LIMIT 1"):
            raise LiftsqlError(
                f'{argument}: column "{column}" holds text such as {row["value"]!r}, which does not compare with a '
                f"date. Say how to read it, as in strptime({cell}, '%d/%m/%Y'), or save dates as 2024-01-31."
            )
