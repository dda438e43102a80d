"""Match the column names that users type to those of a source."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from liftsql.errors import LiftsqlError, suggestion


def find_column(columns: Mapping[str, str], name: str, argument: str, source_name: str) -> str:
    """The column called `name`: exactly, or else in any letter case and without outer spaces."""
    if name in columns:
        return name
    matches = [column for column in columns if folded(column) == folded(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = " or ".join(f'"{each}"' for each in matches)
        raise LiftsqlError(f'{argument}: "{name}" could be {listed} in {source_name}. Give the exact name.')
    raise LiftsqlError(f'{argument}: {source_name} has no column "{name}". {suggestion(name, columns, "columns")}')


def folded(name: str) -> str:
    return name.strip().casefold()


@dataclass(frozen=True)
class Needs:
    """The columns that a call will use, as the user typed them."""

    wanted: Collection[str] | None = None  # None keeps all, as does a name that the source lacks
    numbers: Collection[str] = ()  # scores and amounts: in a text file NA is missing, and 007 is 7
    labels: Collection[str] = ()  # targets: NA is missing
    keys: Collection[str] = ()  # those whose values name groups of rows, so that 1.1 and 1.10 may be two
    mentioned: Collection[str] = ()  # what else may name a column, such as the words of a condition
    target_sql: str = ""  # the target, if it is an expression
    returns_rows: bool = False  # every column will show in the result

    @property
    def named(self) -> tuple[str, ...]:
        return (*(self.wanted or ()), *self.numbers, *self.labels, *self.mentioned)

    def names(self, column: str) -> bool:
        return folded(column) in map(folded, self.named)

    def is_number(self, column: str) -> bool:
        return folded(column) in map(folded, self.numbers)

    def is_key(self, column: str) -> bool:
        return folded(column) in map(folded, self.keys)

    def na_is_missing(self, column: str) -> bool:
        return folded(column) in map(folded, (*self.numbers, *self.labels))

    def pick(self, columns: Iterable[str]) -> list[str]:
        """The columns worth reading: all of them if a wanted one is missing, to suggest another."""
        columns = list(columns)
        keys = set(map(folded, self.named))
        if not self.wanted or not keys <= set(map(folded, columns)):
            return columns
        return [column for column in columns if folded(column) in keys]

    def refuse_twins(self, columns: Sequence[str], source_name: str) -> None:
        """DuckDB renames the second of "score" and "Score", so asking for it would give the first."""
        for name in self.named:
            twins = [column for column in columns if column.lower() == name.strip().lower()]
            if len(twins) > 1 and (twins[0] != name or twins.count(name) > 1):
                listed = " and ".join(f'"{each}"' for each in twins)
                raise LiftsqlError(
                    f"source: {source_name} has columns {listed}, which SQL cannot tell apart. Rename one."
                )


def refuse_results(headers: Mapping[str, Collection[str]]) -> None:
    """A result that was saved among its source's files would be read as more of their rows."""
    results = [file for file, names in headers.items() if is_result(names)]
    if 0 < len(results) < len(headers):
        raise LiftsqlError(
            f"source: unlike the files beside it, {results[0]} is a result of liftsql, so its rows would count as "
            "data. Move it elsewhere, or name only the other files."
        )


def is_result(columns: Collection[str]) -> bool:
    return "model" in columns and ("is_tied" in columns or "rows_skipped" in columns)


def describe(con: DuckDBPyConnection, item: str) -> dict[str, str]:
    """The names and types of a FROM item. Only binds, so a failure leaves an open transaction usable."""
    return column_types(con.sql(f"FROM {item}"))


def column_types(relation: DuckDBPyRelation) -> dict[str, str]:
    return dict(zip(relation.columns, map(str, relation.types), strict=True))
