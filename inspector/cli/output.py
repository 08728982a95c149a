"""This module writes to the terminal. Results go to standard output; errors and progress go to standard error."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from inspector.basics.errors import PaletteWarning
from inspector.basics.shell import shell
from inspector.work import Progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def program() -> str:
    """Returns the program's name as the user typed it."""
    script = os.path.basename(sys.argv[0])
    return {"main.py": "python main.py", "__main__.py": "python -m inspector"}.get(script, "inspector")


def command(*words: str) -> str:
    return f"{program()} {shell(*words)}"


def flag(keyword: str) -> str:
    return f"--{keyword.replace('_', '-')}"


def say(text: str = "", prefix: str = "", err: bool = False, **style: Any) -> None:
    """Prints a line. File names may hold control or unencodable characters, which are replaced."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = _CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding)
    click.echo(prefix + (click.style(text, **style) if style else text), err=err)


def swatch(color: tuple[int, int, int]) -> str:
    return click.style("  ", bg=color) + " " if sys.stdout.isatty() else ""


def table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = (
        (cell.rjust(widths[at]) if at in right else cell.ljust(widths[at]) for at, cell in enumerate(row))
        for row in rows
    )
    return ["  ".join(cells).rstrip() for cells in aligned]


def emit(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document))


def fail(message: str, as_json: bool, status: int) -> int:
    if as_json:
        emit({"error": message})
    else:
        say(message, prefix=click.style("Error: ", fg="red", bold=True), err=True)
    return status


@contextmanager
def palette_warnings() -> Iterator[None]:
    """Prints each doubt about the palette once, when the work is done."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PaletteWarning)
        yield
    for doubt in dict.fromkeys(str(one.message) for one in caught if one.category is PaletteWarning):
        say(doubt, fg="yellow", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """Shows a progress bar on a terminal, and nothing in a pipe."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task("", total=None)
        yield lambda task, done, total: bar.update(row, description=task, completed=done, total=total or None)
