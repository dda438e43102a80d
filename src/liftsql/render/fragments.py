"""Joining pieces of SQL, for the templates.

A condition is `True` or `False` when Python knows it, and SQL text when only the database will. The same template
thus renders a macro's CASE, or just the branch that a Python call needs.
"""

import re
from collections.abc import Iterable, Sequence, Sized
from typing import Protocol

type Condition = bool | str | None

_ONE_LINE = 100


class MaybeGiven(Protocol):
    @property
    def given(self) -> Condition: ...


def as_sql(condition: Condition) -> str:
    if isinstance(condition, str) and condition:
        return condition
    return "TRUE" if condition else "FALSE"


def all_of(*conditions: Condition) -> Condition:
    if not all(conditions):
        return False
    open_ones = [each for each in conditions if isinstance(each, str)]
    return _joined(open_ones, "AND") or True


def any_of(*conditions: Condition) -> Condition:
    if any(each is True for each in conditions):
        return True
    open_ones = [each for each in conditions if isinstance(each, str) and each]
    text = _joined(open_ones, "OR")
    return _bracketed(text) if len(open_ones) > 1 else text or False


def negate(condition: Condition) -> Condition:
    return f"NOT {grouped(condition)}" if isinstance(condition, str) else not condition


def when_given(option: MaybeGiven, test: str) -> Condition:
    """`test`, which holds trivially if `option` was left out."""
    return any_of(negate(option.given), test)


def cases(*branches: tuple[Condition, object], otherwise: object = "NULL") -> str:
    """A CASE of the branches that can be taken."""
    lines = []
    for condition, value in branches:
        if condition in (True, "TRUE"):
            otherwise = value
            break
        if condition and condition != "FALSE":
            line = f"WHEN {condition} THEN {value}"
            lines.append(line if _fits(line) else f"WHEN {condition}\n    THEN {nested(value, 4)}")
    if not lines:
        return str(otherwise)
    return _case("CASE", lines if otherwise == "NULL" else [*lines, f"ELSE {otherwise}"])


def when(condition: Condition, then: object, otherwise: object) -> str:
    return str(then) if then == otherwise else cases((condition, then), otherwise=otherwise)


def pick[Choice](key: str, values: Iterable[Choice]) -> Choice | str:
    """The value at the position, from 1, that the column `key` holds."""
    choices = list(values)
    if len(set(choices)) == 1:
        return choices[0]
    return _case(f"CASE {key}", [f"WHEN {place} THEN {value}" for place, value in enumerate(choices, 1)])


def numbered(key: str, items: Sized) -> str:
    """A relation of the positions that `pick` takes."""
    rows = ", ".join(f"({place})" for place in range(1, len(items) + 1))
    return f"(VALUES {rows}) AS {key}s ({key})"


def suffixed(stem: str, items: Sized) -> list[str]:
    return [f"{stem}_{place}" for place in range(1, len(items) + 1)]


def product(*factors: str | None) -> str:
    return " * ".join(filter(None, factors)) or "1e0"


def grouped(expression: str) -> str:
    return expression if re.fullmatch(r"[\w.]+", expression) else f"({expression})"


def words(*parts: str) -> str:
    return " ".join(filter(None, parts))


def leading(keys: Iterable[str], relation: str = "") -> str:
    """Columns to put in front of others."""
    return " ".join(f"{relation}.{key}," if relation else f"{key}," for key in keys)


def partition(keys: Sequence[str], relation: str = "") -> str:
    return f"PARTITION BY {leading(keys, relation)[:-1]}" if keys else ""


def group_by(keys: Sequence[str]) -> str:
    return f"GROUP BY {', '.join(keys)}" if keys else ""


def same(keys: Iterable[str], left: str, right: str) -> str:
    """A join condition under which the NULL segment matches itself."""
    return as_sql(all_of(*(f"{left}.{key} IS NOT DISTINCT FROM {right}.{key}" for key in keys)))


def nested(text: object, depth: int) -> str:
    """`text` as it must be spelled to stand `depth` spaces in."""
    return str(text).strip("\n").replace("\n", "\n" + " " * depth)


def _fits(text: str) -> bool:
    return len(text) <= _ONE_LINE and "\n" not in text


def _joined(parts: list[str], operator: str) -> str:
    line = f" {operator} ".join(parts)
    return line if _fits(line) else f"\n{operator} ".join(parts)


def _bracketed(text: str) -> str:
    return f"({text})" if _fits(text) else f"(\n    {nested(text, 4)}\n)"


def _case(head: str, lines: list[str]) -> str:
    line = " ".join([head, *lines, "END"])
    return line if _fits(line) else "\n".join([head, *(f"    {nested(each, 4)}" for each in lines), "END"])
