"""The one exception and the one warning that liftsql raises."""

from collections.abc import Iterable


class LiftsqlError(Exception):
    """A refusal. The message names the cause and the way out; `sql` holds the statement, if one failed."""

    def __init__(self, message: str, *, sql: str | None = None) -> None:
        super().__init__(message)
        self.sql = sql


class LiftsqlWarning(UserWarning):
    """The result is right, but there is something that its reader should know."""


def suggestion(name: str, known: Iterable[str], noun: str) -> str:
    """A sentence that offers the nearest of the `known` names, or else lists them."""
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in known}
    if close := get_close_matches(name.lower(), by_lower, n=1):
        return f'Did you mean "{by_lower[close[0]]}"?'
    listed = ", ".join(f'"{each}"' for each in list(by_lower.values())[:12])
    return f"Its {noun} are {listed}{', ...' if len(by_lower) > 12 else '.'}"
