"""What every kind of source becomes."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """Rows that a connection can scan any number of times."""

    sql: str  # a FROM item, without an alias
    name: str  # for messages
    columns: dict[str, str]  # name -> DuckDB type, of what `sql` gives
    pasteable: str | None = None  # a FROM item that gives the same rows in any console
    files: tuple[Path, ...] = ()  # the local files behind it
    is_query: bool = False  # the rows come from the user's SQL, which might be volatile
    is_table: bool = False
    is_text: bool = False  # parsed from CSV or JSON
    parquet: str | None = None  # the local Parquet files that `sql` reads, as DuckDB's functions take them

    @property
    def is_live(self) -> bool:
        """Whether it may change unnoticed even within a transaction, as files behind a view or an address can."""
        return self.is_query or bool(self.pasteable and not self.files and not self.is_table)
