"""This is the `doctor` command. It avoids the API and the shared options, which import NumPy."""

import click

from inspector import installation
from inspector.cli.help import Command
from inspector.cli.output import command, emit, progress_bar, say

_COLORS = {"ok": "green", "warning": "yellow", "error": "red"}
_STATUS_WIDTH = max(map(len, _COLORS)) + 2


@click.command(cls=Command, context_settings={"help_option_names": ["--help", "-h"]})
@click.option("--python", metavar="PATH", help="Another interpreter, or its environment's folder.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
def doctor(python: str | None, as_json: bool) -> int:
    """Check Python, NumPy, torch, the GPU and Qt. Exits with 1 if a check is an error."""
    with progress_bar() as progress:
        checkup = installation.doctor(python, progress=progress)
    if as_json:
        emit(checkup.to_json())
    else:
        _print(checkup)
        if python is None:
            say(f"If you train in another environment: {command('doctor', '--python', 'PATH')}")
    return 0 if checkup.ok else 1


def _print(checkup: installation.Checkup) -> None:
    width = max(len(check.name) for check in checkup.checks) + 2
    indent = " " * (_STATUS_WIDTH + width)
    for check in checkup.checks:
        status = click.style(check.status.ljust(_STATUS_WIDTH), fg=_COLORS[check.status])
        say(check.name.ljust(width) + check.message, prefix=status)
        if check.advice:
            say(check.advice, prefix=indent)
        if check.command:
            say(check.command, prefix=indent, bold=True)
    say(f"\n{checkup.summary}.", bold=True)
