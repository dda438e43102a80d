"""Print docs/reference.md, which is made from the catalog."""

from liftsql.catalog import FUNCTIONS, Argument, Function

INTRODUCTION = """\
# Reference

<!-- Made from the catalog by `make macros`. -->

Every function takes `source`, `actual` and `predicted`, then named arguments: `bins := 20` in SQL, `bins=20` in
Python, `--bins 20` on the command line, where names have hyphens. An argument marked * takes several values in
Python and on the command line. [Definitions](definitions.md) says how each number is computed, and
[Interfaces](interfaces.md) how results are labelled."""


def argument_row(argument: Argument) -> str:
    has_rule = argument.kind in ("whole", "numbers", "choice") or argument.low is not None
    rule = f" {argument.rule[0].upper()}{argument.rule[1:]}." if has_rule else ""
    default = "required" if argument.required else "" if argument.default is None else f"`{argument.default}`"
    return f"| `{argument.name}`{' *' * argument.repeats} | {default} | {argument.help}{rule} |"


def table(arguments: list[Argument]) -> str:
    return "\n".join(["| argument | default | meaning |", "| --- | --- | --- |", *map(argument_row, arguments)])


def listed(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def section(function: Function, shared: list[Argument]) -> str:
    own = [each for each in function.arguments if each not in shared]
    columns = f"Returns {'the source columns, ' * function.returns_source_rows}{listed(function.columns)}"
    if function.optional_columns:
        columns += f"; with `{function.optional_with}`, also {listed(function.optional_columns)}"
    takes = f"Takes {listed([each.name for each in function.options if each in shared])}{', and:' if own else '.'}"
    return "\n\n".join([f"## {function.name}", function.summary, takes, *[table(own)] * bool(own), f"{columns}."])


def reference() -> str:
    every = [argument for function in FUNCTIONS.values() for argument in function.arguments]
    shared = [argument for argument in dict.fromkeys(every) if every.count(argument) > 1]
    sections = [section(function, shared) for function in FUNCTIONS.values()]
    return "\n\n".join([INTRODUCTION, "## Shared arguments", table(shared), *sections]) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
