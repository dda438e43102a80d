"""The types of the public functions' arguments."""

from collections.abc import Mapping, Sequence
from typing import Literal

from liftsql.payoff import Payoff
from liftsql.quoting import Expression

Column = str | Expression
Columns = Column | Sequence[Column]
Condition = str | Expression | Mapping[str, object]
Label = str | int | float | bool
Payoffs = Payoff | str | Sequence[Payoff | str]
Binning = Literal["rows", "quantile", "exposure", "weight"]
Ties = Literal["share", "keep"]
