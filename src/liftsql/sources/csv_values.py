"""How values are written in a text file, and which reading suits a column."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from liftsql.catalog import MISSING
from liftsql.errors import LiftsqlError
from liftsql.quoting import literal
from liftsql.sources.unknown_labels import text_or_missing


@dataclass(frozen=True)
class Form:
    """One way to write a value. In the SQL, `@` stands for the cell."""

    pattern: str  # in the syntax that Python and DuckDB share
    value: str  # gives NULL for a missing value
    shortcut: str = "NULL"  # the value of nearly all cells that fit and of no others, much cheaper than the pattern
    marks: str = ""  # the decimal marks that a file with such numbers may be using

    def matches(self, values: Iterable[str]) -> bool:
        return all(map(re.compile(self.pattern, re.ASCII).fullmatch, values))

    def read(self, cell: str) -> str:
        # DuckDB 2.0.1 moves a TRY_CAST of a bare column into the CSV reader, where it fails as a CAST does.
        return self.value.replace("TRY_CAST(@", "TRY_CAST(nullif(@, '')").replace("@", cell)

    def read_quickly(self, cell: str) -> str:
        return self.shortcut.replace("@", cell)

    def fits(self, cell: str) -> str:
        """SQL that is true if the cell is in this form or missing."""
        return (
            f"CASE WHEN {cell} IS NULL OR trim({cell}) IN {literal(MISSING)} THEN true "
            f"ELSE regexp_full_match(trim({cell}), {literal(self.pattern)}) "
            f"AND {self.read(cell)} IS NOT NULL END"
        )


def _plain(mark: str, digits: str) -> str:
    return rf"-?(?:{digits}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?|(?i:-?inf(?:inity)?)"


def _grouped(mark: str, separators: str) -> str:
    return rf"-?[1-9]\d{{0,2}}(?:[{separators}]\d{{3}})+(?:[{mark}]\d*)?"


def _date(pattern: str, format: str) -> Form:
    return Form(pattern, f"CAST(try_strptime(@, '{format}') AS DATE)")


def _numeric_dates(gap: str) -> tuple[Form, ...]:
    """01/02/2024 stays text unless another value shows which number is the month."""
    day, month, year = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])", r"\d{4}"
    return (
        Form(gap.join([month, month, year]), _TEXT),
        _date(gap.join([day, month, year]), gap.join(["%d", "%m", "%Y"])),
        _date(gap.join([month, day, year]), gap.join(["%m", "%d", "%Y"])),
    )


def _number_forms(is_number: bool) -> tuple[Form, ...]:
    # Unless the column is known to hold numbers, 007, +4420 and twenty digits in a row are codes.
    sign, digits = (r"\+?", r"\d+") if is_number else ("", r"(?:0|[1-9]\d{0,17})")
    spaces = " \u00a0\u202f"
    as_double = "TRY_CAST(@ AS DOUBLE)"

    def either(*patterns: str) -> str:
        return f"{sign}(?:{'|'.join(patterns)})"

    def without(separators: str) -> str:
        return f"regexp_replace(@, '[{separators}]', '', 'g')"

    return (
        Form(
            either(r"-?\d+" if is_number else r"-?(?:0|[1-9]\d*)"),
            "TRY_CAST(@ AS BIGINT)",
            # The cast alone would round 1.5.
            "TRY_CAST(if(strlen(@) = 1 OR CAST(TRY_CAST(@ AS BIGINT) AS VARCHAR) = @, @, NULL) AS BIGINT)",
            marks=".,",
        ),
        Form(
            either(_plain(".", digits)),
            as_double,
            as_double if is_number else f"if(contains(@, '.'), {as_double}, NULL)",
            marks=".",
        ),
        Form(
            either(_plain(",", digits)),
            "TRY_CAST(replace(@, ',', '.') AS DOUBLE)",
            "if(contains(@, ','), TRY_CAST(replace(@, ',', '.') AS DOUBLE), NULL)",
            marks=",",
        ),
        Form(
            either(_plain(".", digits), _grouped(".", f",{spaces}")),
            f"TRY_CAST({without(f',{spaces}')} AS DOUBLE)",
            marks=".",
        ),
        Form(
            either(_plain(",", digits), _grouped(",", f".{spaces}")),
            f"TRY_CAST(replace({without(f'.{spaces}')}, ',', '.') AS DOUBLE)",
            marks=",",
        ),
    )


_NUMBERS = {is_number: _number_forms(is_number) for is_number in (False, True)}
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_TIME = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_TEXT = "nullif(trim(@), '')"
_OTHERS = (
    Form(
        "(?i:true|false)",
        "TRY_CAST(trim(@) AS BOOLEAN)",
        "CASE lower(@) WHEN 'true' THEN true WHEN 'false' THEN false END",
    ),
    Form("(?i:yes|no|y|n|t|f)", text_or_missing("@"), "if(lower(@) IN ('yes', 'no'), @, NULL)"),
    Form(_ISO_DATE, "TRY_CAST(@ AS DATE)", "if(strlen(@) = 10, TRY_CAST(@ AS DATE), NULL)"),
    Form(f"{_ISO_DATE}(?:{_ISO_TIME})?", "TRY_CAST(@ AS TIMESTAMP)"),
    Form(rf"{_ISO_DATE}{_ISO_TIME}(?:Z|[+-]\d\d(?::?\d\d)?)", "TRY_CAST(@ AS TIMESTAMPTZ)"),
    _date(r"\d{4}/\d\d?/\d\d?", "%Y/%m/%d"),
    _date(r"\d\d?\.\d\d?\.\d{4}", "%d.%m.%Y"),
    *(_date(rf"\d\d?{gap}[A-Za-z]{{3}}{gap}\d{{4}}", f"%d{gap}%b{gap}%Y") for gap in (" ", "-", "")),
    *_numeric_dates("/"),
    *_numeric_dates("-"),
)
_NOTHING = Form("", _TEXT)
_UNCLEAR = Form(r"[+-]?(?:\d+|[1-9]\d{0,2}[.,]\d{3})", _TEXT)


@dataclass
class Column:
    """What is known of a column so far: some of its values, and the forms that others have ruled out."""

    name: str
    is_number: bool
    na_is_missing: bool  # even among text, where it could be Namibia
    values: set[str] = field(default_factory=set)
    ruled_out: set[Form] = field(default_factory=set)

    def learn(self, values: Iterable[str]) -> None:
        self.values.update(value for value in values if value not in MISSING)

    def form(self, separator: str, file_marks: Callable[[], set[str]]) -> Form | None:
        """The first form that suits all that is known, or None for text."""
        if not self.values:
            return _NOTHING
        numbers = self._suiting(_NUMBERS[self.is_number])
        first = next(numbers, None)
        if first is None:
            return next(self._suiting(_OTHERS), None)
        if len(first.marks) > 1 or _UNCLEAR in self.ruled_out or not _UNCLEAR.matches(self.values):
            return first
        other = next((form for form in numbers if form.marks != first.marks), None)
        if other is None or all(value.lstrip("+-").isdigit() for value in self.values):
            return first
        # 1.234 and 1,234 are numbers in both conventions, a thousand times apart.
        marks = file_marks()
        expects_points = ("." in marks and separator == ",") or (not marks and separator != ";")
        if first.marks == "." and expects_points:
            return first
        if len(marks) == 1 and (separator, *marks) != (",", ","):
            return first if first.marks in marks else other
        return _UNCLEAR

    def read(self, form: Form | None, cell: str) -> str:
        if self.na_is_missing and form in (None, _NOTHING):
            return text_or_missing(cell)
        return form.read(cell) if form else _TEXT.replace("@", cell)

    def read_checked(self, form: Form | None, cell: str, row_is_filled: str) -> str:
        """`read`, which fails on a cell that does not fit, and on a blank one unless `row_is_filled`."""
        value = self.read(form, cell)
        quick, fits = (form.read_quickly(cell), form.fits(cell)) if form else (value, "true")
        return f"coalesce({quick}, if({fits} AND {row_is_filled}, {value}, error('a value does not fit')))"

    def refuse_if_unclear(self, form: Form | None, source_name: str) -> None:
        """As text, these columns would be misread later, or refused for the wrong value."""
        where = f'source: column "{self.name}" of {source_name} holds'
        if form is _UNCLEAR:
            value = min(value for value in self.values if not value.lstrip("+-").isdigit())
            raise LiftsqlError(
                f"{where} {value!r}, which could be a decimal or have a thousands separator. "
                "Save the file with commas between values, decimal points and no thousands separators."
            )
        if form is None and self.is_number:
            _, plain, *others = _NUMBERS[True]
            for value in sorted(self.values):
                style = next((each for each in (plain, *others) if each.matches([value])), plain)
                if style is not plain:
                    rest = [each for each in sorted(self.values) if not style.matches([each])]
                    odd = max(rest, key=lambda each: not _is_number(each), default=value)
                    raise LiftsqlError(
                        f"{where} {value!r} and {odd!r}, which are not numbers written the same way. "
                        "Correct the odd one."
                    )

    def _suiting(self, forms: Iterable[Form]) -> Iterator[Form]:
        return (form for form in forms if form not in self.ruled_out and form.matches(self.values))


def is_open(form: Form | None) -> bool:
    """Whether `form` only stands in until a value settles what the column is."""
    return form in (_NOTHING, _UNCLEAR)


def decimal_marks(columns: Iterable[Iterable[str]]) -> set[str]:
    """The decimal marks of those columns that can be read in only one way."""
    found = set()
    for column in columns:
        values = [value for value in column if value not in MISSING]
        marks = {form.marks for form in _NUMBERS[True][-2:] if form.matches(values)}
        if len(marks) == 1:
            found |= marks
    return found


def _is_number(value: str) -> bool:
    return any(form.matches([value]) for form in _NUMBERS[True])
