"""A payoff matrix, and its short spelling."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from liftsql.catalog import CELLS, DEFAULT_PAYOFF
from liftsql.errors import LiftsqlError
from liftsql.quoting import Expression, column_or_expression, plain

type Cell = float | str | Expression

_EXAMPLE = "tp=8,fp=-3,fn=-5,tn=2"
# A comma starts a new cell only before "name=", so that an expression may hold commas.
_NEXT_CELL = re.compile(r",(?=\s*\w+\s*=)")
_LOOKS_NUMERIC = re.compile(r"[-+]?[\d.,_ ]+")


@dataclass(frozen=True, kw_only=True)
class Payoff:
    """What each outcome is worth. A cell is a number, a column name or a `liftsql.sql` expression.

    >>> str(liftsql.Payoff(tp=8, fp=-3))
    'tp=8,fp=-3,fn=0,tn=0'
    """

    tp: Cell = 0
    fp: Cell = 0
    fn: Cell = 0
    tn: Cell = 0

    def __post_init__(self) -> None:
        for name in CELLS:
            value = plain(getattr(self, name))
            if isinstance(value, int | float | Decimal) and math.isfinite(Decimal(value)):
                object.__setattr__(self, name, float(value))
            elif not isinstance(value, str | Expression) or value == "":
                raise LiftsqlError(f"payoff: {name} must be a finite number or a column, not {value!r}.")

    def __str__(self) -> str:
        return ",".join(f"{name}={_spelled(cell)}" for name, cell in self.cells.items())

    @property
    def cells(self) -> dict[str, Cell]:
        return {name: getattr(self, name) for name in CELLS}

    @property
    def is_constant(self) -> bool:
        return all(isinstance(cell, float) for cell in self.cells.values())


DEFAULT = Payoff(**DEFAULT_PAYOFF)


def parse_payoff(text: str) -> Payoff:
    """Read `tp=8,fp=-3`, where a value is a number, a column name, or `sql:` and an expression."""
    cells: dict[str, Cell] = {}
    for part in _NEXT_CELL.split(text):
        name, _, value = (each.strip() for each in part.partition("="))
        if name.lower() not in CELLS or not value:
            raise LiftsqlError(f'payoff: cannot read "{part}". Give tp, fp, fn or tn and a value: {_EXAMPLE}.')
        if name.lower() in cells:
            raise LiftsqlError(f"payoff: {name} is given twice. Give each cell once: {_EXAMPLE}.")
        cells[name.lower()] = _cell(name, value)
    return Payoff(**cells)


def _cell(name: str, text: str) -> Cell:
    try:
        number = float(text)
    except ValueError:
        if _LOOKS_NUMERIC.fullmatch(text):
            raise LiftsqlError(
                f'payoff: {name} is "{text}", which is not a number. Write it like -1200.5, with no other marks.'
            ) from None
        return column_or_expression(text)
    if not math.isfinite(number):
        raise LiftsqlError(f"payoff: {name} must be a finite number or a column, not {text}.")
    return number


def _spelled(cell: Cell) -> str:
    if isinstance(cell, Expression):
        return f"sql:{cell.text}"
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
