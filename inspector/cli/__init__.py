"""The command line: parse, call, print."""

import os
import sys
from collections.abc import Sequence

import typer

from inspector.cli import output
from inspector.cli.commands import app
from inspector.errors import DataError, InspectorError, reason

_TOP_OPTIONS = ("--help", "-h", "--version")


def main() -> None:
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Returns 0 if all is well, 1 if the data has a problem, and 2 if the command could not run."""
    commands = [command.name for command in app.registered_commands]
    if not arguments or arguments[0] not in (*commands, *_TOP_OPTIONS):
        arguments = ["window", *arguments]
    as_json = "--json" in arguments
    try:
        return int(app(list(arguments), prog_name=output.program(), standalone_mode=False) or 0)
    except DataError as error:
        return output.fail(str(error), as_json, 1)
    except InspectorError as error:
        return output.fail(str(error), as_json, 2)
    except typer.TyperException as error:
        message = getattr(error, "format_message", error.__str__)()
        return output.fail(f"{message} See `{output.program()} {arguments[0]} --help`.", as_json, 2)
    except Exception as error:
        if os.environ.get("INSPECTOR_DEBUG"):
            raise
        message = f"Unexpected {type(error).__name__}: {reason(error)}. Set INSPECTOR_DEBUG=1 to see where."
        return output.fail(message, as_json, 2)
