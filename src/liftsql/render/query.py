"""What the templates are told about a call. They know it as `q`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from liftsql.catalog import FUNCTIONS, Function
from liftsql.quoting import Dialect, identifier, literal
from liftsql.render.fragments import Condition, suffixed

type ColumnKind = Literal["text", "boolean", "integer", "float", "double"]

_ARGUMENT_NAMES = {argument.name for function in FUNCTIONS.values() for argument in function.options}

# Stands in for a line break in users' text while the SQL around it is indented. `quoting` refuses it as input.
LINE_BREAK = "\0"


def verbatim(sql: str) -> str:
    return sql.replace("\n", LINE_BREAK)


@dataclass(frozen=True)
class Option:
    """An argument with one value for the whole call. In a macro, that value is not known yet."""

    sql: str = "NULL"
    value: object = None
    is_known: bool = True
    nullable: bool = True

    def __str__(self) -> str:
        return self.sql

    @property
    def given(self) -> Condition:
        if self.is_known:
            return self.value is not None
        return f"{self.sql} IS NOT NULL" if self.nullable else True

    @property
    def on(self) -> Condition:
        return bool(self.value) if self.is_known else self.sql

    def is_in(self, *choices: str) -> Condition:
        if self.is_known:
            return self.value in choices
        listed = ", ".join(literal(choice) for choice in choices)
        return f"{self.sql} IN ({listed})" if len(choices) > 1 else f"{self.sql} = {listed}"

    @property
    def is_float(self) -> Condition:
        """False: a column that was left out is an absent Option."""
        return False


@dataclass(frozen=True)
class Input:
    """An argument with a value for each row."""

    id: str
    argument: str
    sql: str
    subject: str = ""  # how an error message starts
    kind: ColumnKind | None = None  # None if only the database will know
    may_be_absent: bool = False
    column: str | None = None  # its name in the source, unless it is an expression

    @property
    def raw(self) -> str:
        return f"liftsql_{self.id}"

    @property
    def value(self) -> str:
        return f"{self.id}_value"

    @property
    def score(self) -> str:
        return f"{self.id}_score"

    @property
    def given(self) -> Condition:
        return f"""typeof({self.raw}) <> '"NULL"'""" if self.may_be_absent else True

    @property
    def is_text(self) -> Condition:
        return self.kind == "text" if self.kind else f"typeof({self.raw}) SIMILAR TO 'VARCHAR.*|ENUM.*'"

    @property
    def is_float(self) -> Condition:
        return self.kind == "float" if self.kind else f"typeof({self.raw}) = 'FLOAT'"


@dataclass(frozen=True)
class Model:
    """What one block of the result is about: a score, a pair of scores, or a class."""

    predicted: Input
    challenger: Input | None = None


@dataclass(frozen=True)
class Cells:
    """A payoff's cells as SQL."""

    id: int
    tp: str
    fp: str
    fn: str
    tn: str
    is_constant: bool


@dataclass(frozen=True)
class Query:
    function: Function
    source: str
    slice: str | None
    inputs: tuple[Input, ...]
    options: Mapping[str, Option]
    models: tuple[Model, ...]
    payoffs: tuple[Cells, ...] = ()

    # How the result is labelled. Each label has its name, the key that picks its value, and the values.
    labels: tuple[tuple[str, str, tuple[str, ...]], ...] = ()
    named_segments: tuple[tuple[str, str], ...] = ()
    class_keys: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    taken_names: frozenset[str] = frozenset()

    # How it runs.
    dialect: Dialect = "duckdb"
    is_macro: bool = False
    is_chained: bool = False  # as one statement
    raises_problems: bool = False  # by error(), rather than in a column for Python to read
    snapshot: str = ""  # a table that holds the inputs, to read instead of the source
    has_prelude: bool = False
    prepared: str = "liftsql_checked"
    grid: str = ""
    bits: int = 10
    even_cells: int = 0  # if the cells are of equal width, how many
    lacks_ends: bool = False  # the spans have stand-ins for their lowest and highest scores

    # What earlier statements have found out.
    ranges: Mapping[str, float] = field(default_factory=dict)
    is_range_exact: bool = False
    is_plain: bool = False  # the columns' extremes show no fault, and a binary target is 0 or 1
    is_binary: bool = False  # those of a whole-numbered target are within 0 and 1
    is_clean: bool = False  # no row is skipped
    is_tied: bool | None = None  # None until the first rows are looked at
    has_few_scores: bool = False  # the files vouch for that, so each score gets a span
    has_many_spans: bool = False
    merges_spans: bool = False
    sorts_pieces: bool = False
    sorts_rows: bool = False  # single rows get their bins from a sort, and the spans serve only the audit
    has_only_short_curves: bool = False
    has_enough_spans: bool = False  # every curve is long, and has a first span for each of its points
    most_rows: float = math.inf  # in one ranking
    largest_share: float = 1  # of a ranking's rows in one bucket
    shares_runs: bool = True  # some run of equal scores lies in several bins
    has_audit: bool = True
    has_found: bool = True

    def __getitem__(self, name: str) -> Input | Option:
        """The argument `name`, absent if the call or its function lacks it."""
        if name in self._by_name:
            return self._by_name[name]
        if name in _ARGUMENT_NAMES:
            return Option()
        raise KeyError(name)

    @cached_property
    def _by_name(self) -> dict[str, Input | Option]:
        return {**self.options, **{each.id: each for each in self.inputs}}

    def _inputs_for(self, *arguments: str) -> list[Input]:
        return [each for each in self.inputs if each.argument in arguments]

    @cached_property
    def predictions(self) -> list[Input]:
        return self._inputs_for("predicted", "challenger")

    @cached_property
    def numbers(self) -> list[Input]:
        return self.predictions + self._inputs_for("weight", "exposure", "cost", "payoff", "classes")

    @cached_property
    def conditions(self) -> list[Input]:
        return self._inputs_for("holdout", "baseline")

    @cached_property
    def segment_inputs(self) -> list[Input]:
        return self._inputs_for("segment")

    @property
    def w(self) -> str | None:
        return "weight_value" if self["weight"].given else None

    @property
    def e(self) -> str | None:
        return "exposure_value" if self["exposure"].given else None

    @property
    def on_spark(self) -> bool:
        return self.dialect == "spark"

    @property
    def by_class(self) -> bool:
        return self.function.takes("classes")

    @cached_property
    def scores(self) -> list[str]:
        """The columns that rows are ranked by, one for each `model_id` of the spans."""
        if self.function.takes("compare"):
            return suffixed("disagreement", self.models)
        return [each.score for each in self.predictions]

    @property
    def are_scores_stored(self) -> bool:
        """Whether the columns' statistics bound the scores: each is a column, or the difference of two."""
        is_derived = self.function.takes("compare") and (
            self.options["rebase"].on or self.options["compare"].is_in("ratio")
        )
        return not is_derived and (not self.e or bool(self.options["predicted_is_rate"].on))

    @property
    def are_probabilities(self) -> bool:
        """Whether the predictions are known to lie within 0 and 1."""
        ends = (value for name, value in self.ranges.items() if not name.startswith("margin"))
        return self.is_range_exact and not self.function.takes("compare") and all(0 <= each <= 1 for each in ends)

    @property
    def may_be_plain(self) -> bool:
        """Whether statistics could vouch for every row, and the coarse spans would show a NaN that they hide."""
        if self.slice or self.on_spark or self.by_class or self["holdout"].given:
            return False
        actual = self.inputs[0]
        if self.function.family == "threshold" and actual.kind not in ("boolean", "integer"):
            return False
        return all(each.kind != "text" for each in (actual, *self.numbers))

    @cached_property
    def segments(self) -> list[str]:
        return ["class_id"] * (self.by_class and self.is_macro) + [each.id for each in self.segment_inputs]

    @cached_property
    def model_keys(self) -> list[str]:
        return ["model_id"] * (len(self.scores) > 1)

    @cached_property
    def keys(self) -> list[str]:
        """What sets one ranking apart from another."""
        return self.model_keys + self.segments

    @cached_property
    def payoff_keys(self) -> list[str]:
        return self.keys + ["payoff_id"] * (len(self.payoffs) > 1)

    @cached_property
    def pair_keys(self) -> list[str]:
        return ["model_id"] * (len(self.models) > 1) + self.segments

    @cached_property
    def answer_keys(self) -> list[str]:
        """What sets one block of the result apart from another, in the order of the blocks."""
        return ["model_id"] * (len(self.models) > 1) + ["payoff_id"] * (len(self.payoffs) > 1) + self.segments

    @property
    def columns_on_request(self) -> tuple[str, ...]:
        """A macro drops these unless asked. It keeps `flagged`, or its threshold could not be a subquery."""
        return self.function.optional_columns if self.is_macro and self.function.takes("intervals") else ()

    @property
    def columns(self) -> tuple[str, ...]:
        asking = self[self.function.optional_with]
        is_asked = asking.on if isinstance(asking, Option) and self.function.takes("intervals") else asking.given
        return self.function.columns + self.function.optional_columns * (bool(is_asked) and not self.columns_on_request)

    def for_score(self, model_id: int) -> Query:
        """The same call for scanning one of its scores alone."""
        only = slice(model_id - 1, model_id)
        models = self.models[only] if self.function.takes("compare") else (Model(self.predictions[model_id - 1]),)
        others = [each for each in self.predictions if each not in (models[0].predicted, models[0].challenger)]
        ranges = {f"{name}_1": self.ranges[f"{name}_{model_id}"] for name in ("low", "high", "margin") if self.ranges}
        inputs = tuple(each for each in self.inputs if each not in others)
        return replace(self, inputs=inputs, models=models, class_keys=self.class_keys[only], ranges=ranges)

    @property
    def at_its_simplest(self) -> Query:
        """The same call without segment, exposure or payoff, and with a binary target taken to be 0 or 1."""
        inputs = tuple(each for each in self.inputs if each.argument not in ("segment", "exposure"))
        options = {**self.options, "exposure": Option()}
        return replace(self, inputs=inputs, options=options, payoffs=(), is_plain=True)

    def output_name(self, name: str) -> str:
        """`name`, with a suffix if a source column has it."""
        free, suffix = name, 0
        while free in self.taken_names:
            suffix += 1
            free = f"{name}_{suffix}"
        return identifier(free)

    def bounds(self, name: str) -> list[str]:
        """One of the columns of the step `bounds` for each score: its value, if that step has run."""
        columns = suffixed(name, self.scores)
        return [literal(self.ranges[each]) for each in columns] if self.ranges else columns

    @cached_property
    def open_facts(self) -> dict[str, str]:
        """What only a look at the columns' types can tell. The step `bounds` notes it for steps that see no rows."""
        facts = {f"has_{name}": self[name].given for name in ("holdout", "cost")}
        if self.function.takes("threshold"):
            facts |= {f"{each.id}_is_float": each.is_float for each in self.predictions}
        return {name: test for name, test in facts.items() if isinstance(test, str)}

    def fact(self, name: str) -> Condition:
        if name in self.open_facts:
            return f"(SELECT {name} FROM liftsql_bounds)"
        return self[name.removeprefix("has_")].given

    @property
    def score_is_float(self) -> list[Condition]:
        return [each.kind == "float" if each.kind else f"{each.id}_is_float" for each in self.predictions]
