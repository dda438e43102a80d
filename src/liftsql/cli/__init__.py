"""The `liftsql` command."""

import errno
import os
import sys
from importlib import import_module

import click

from liftsql.catalog import FUNCTIONS
from liftsql.errors import suggestion

# Each command is loaded when it is asked for, to keep start-up short.
_TOOLS = {
    "report": "report:command",
    "payoff": "payoffs:command",
    "macros": "macros:macros",
    "install": "macros:install",
    "demo": "demo:command",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name.replace("_", "-") for name in FUNCTIONS] + list(_TOOLS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _TOOLS:
            module, _, name = _TOOLS[cmd_name].partition(":")
            command: click.Command = getattr(import_module(f"liftsql.cli.{module}"), name)
            return command
        if function := FUNCTIONS.get(cmd_name.replace("-", "_")):
            from liftsql.cli.functions import command_for

            return command_for(function)
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            # Python would try once more at exit, and complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise click.ClickException(f"cannot print the result: {error.strerror}. Free some room.") from error

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not args[0].startswith("-") and not ctx.resilient_parsing and not self.get_command(ctx, args[0]):
            advice = suggestion(args[0], self.list_commands(ctx), "commands")
            ctx.fail(f'liftsql has no command "{args[0]}". {advice}')
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="liftsql")
def main() -> None:
    """Exact profit curves and lift charts for scored data.

    \b
    Examples:
      liftsql demo
      liftsql lift-table scored.parquet --actual defaulted --predicted score
      liftsql best-threshold loans.csv --actual status --positive bad --predicted score --payoff tp=8,fp=-3
    """
