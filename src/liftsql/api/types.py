"""The types of the public functions' arguments."""

from collections.abc import Mapping, Sequence
from typing import Literal

from liftsql.payoff import Payoff
from liftsql.quoting import Expression

type Column = str | Expression
type Columns = Column | Sequence[Column]
type Condition = str | Expression | Mapping[str, object]
type Label = str | int | float | bool
type Payoffs = Payoff | str | Sequence[Payoff | str]
type Binning = Literal["rows", "quantile", "exposure", "weight"]
type Ties = Literal["share", "keep"]
