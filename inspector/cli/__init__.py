"""The command line parses the arguments, calls the API and prints the result."""

import gc
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches

import click

from inspector.basics.errors import DataError, InspectorError, reason
from inspector.cli import output

_TOP_OPTIONS = ("--help", "-h", "--version")


def main() -> None:
    # Nothing here needs a pool of BLAS threads, and starting one takes a good part of a short command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules live as long as the process, so the garbage collector need not search them during imports or at exit.
    gc.disable()
    try:
        _program(sys.argv[1:])
    except InspectorError as error:
        sys.exit(output.fail(str(error), "--json" in sys.argv, 2))
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    gc.set_threshold(50_000)  # By default it would search a large dataset's samples again and again.
    gc.enable()
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Returns 0 if all is well, 1 if the data has a problem, and 2 if the command could not run."""
    as_json = "--json" in arguments
    try:
        program = _program(arguments)
        if not arguments or arguments[0] not in (*program.commands, *_TOP_OPTIONS):
            _refuse_misspelled(arguments, program)
            arguments = ["window", *arguments]
        return int(program(list(arguments), prog_name=output.program(), standalone_mode=False) or 0)
    except DataError as error:
        return output.fail(str(error), as_json, 1)
    except InspectorError as error:
        return output.fail(str(error), as_json, 2)
    except click.ClickException as error:
        return output.fail(f"{error.format_message()} See `{output.command(arguments[0], '--help')}`.", as_json, 2)
    except click.Abort:
        resumes = " The same command goes on from here." if arguments[0] in ("scan", "check", "export") else ""
        return output.fail(f"Stopped.{resumes}", as_json, 130)
    except Exception as error:
        if os.environ.get("INSPECTOR_DEBUG"):
            raise
        message = f"Unexpected {type(error).__name__}: {reason(error)}. Set INSPECTOR_DEBUG=1 to see where."
        return output.fail(message, as_json, 2)


def _program(arguments: Sequence[str]) -> click.Group:
    """Returns the commands. `doctor` is loaded alone, since the others import the packages that it examines."""
    if arguments and arguments[0] == "doctor":
        from inspector.cli.doctor import doctor

        return click.Group(commands=[doctor])
    try:
        from inspector.cli.commands import program
    except Exception as error:
        if os.environ.get("INSPECTOR_DEBUG"):
            raise
        raise InspectorError(f"The program cannot start: {reason(error)}. Run `{output.command('doctor')}`.") from error
    return program


def _refuse_misspelled(arguments: Sequence[str], program: click.Group) -> None:
    if arguments and not os.path.exists(arguments[0]):
        for name in get_close_matches(arguments[0], program.commands, n=1, cutoff=0.7):
            raise InspectorError(f"{arguments[0]} is no folder, project file or command. Did you mean {name}?")
