"""This package reads transforms from Python code, even from a whole script. The code is parsed and never run."""

import ast
import os
import textwrap
import tokenize
from collections.abc import Mapping
from typing import Any

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import reason
from inspector.batches.parsing.constants import Constants, NeedsValue
from inspector.batches.parsing.reader import Candidate, Reader
from inspector.batches.parsing.script import Script
from inspector.batches.pipeline import InvalidStep, Pipeline, require_dialect

__all__ = ["NeedsValue", "SeveralPipelines", "parse_pipeline", "parse_value", "pipeline_from"]

MOST_CHARACTERS = 500_000


class SeveralPipelines(InvalidStep):
    """The code holds several pipelines. The caller can let the user choose one, and parse again."""

    def __init__(self, candidates: list[Candidate]) -> None:
        cause = f"The code has these pipelines: {', '.join(map(str, candidates))}."
        super().__init__(joined(cause, Advice(" Choose one with --pipeline NAME|LINE.")))
        self.candidates = candidates


def pipeline_from(
    option: Pipeline | str | os.PathLike[str],
    dialect: str | None = None,
    choice: str | int | None = None,
    values: Mapping[str, Any] | None = None,
) -> Pipeline:
    """Takes a pipeline, its code, or a file that holds its code."""
    if isinstance(option, Pipeline):
        return option.in_dialect(dialect) if dialect else option
    text = os.fspath(option)
    if not os.path.isfile(text) and not text.endswith((".py", ".txt")):
        return parse_pipeline(text, dialect, choice, values)
    try:
        with tokenize.open(text) as file:
            return parse_pipeline(file.read(MOST_CHARACTERS + 1), dialect, choice, values)
    except (InvalidStep, OSError, UnicodeError, SyntaxError) as error:
        raise InvalidStep(f"{option}: {reason(error)}.") from error


def parse_pipeline(
    text: str, dialect: str | None = None, choice: str | int | None = None, values: Mapping[str, Any] | None = None
) -> Pipeline:
    """Parses code. `choice` is a pipeline's name or line, and `values` gives the names that the code leaves open."""
    require_dialect(dialect or "v1")
    if len(text) > MOST_CHARACTERS:
        raise InvalidStep(
            f"The code is longer than {MOST_CHARACTERS:,} characters, which is the limit. Give the transforms alone."
        )
    answers = {
        name: parse_value(value if isinstance(value, str) else repr(value)) for name, value in (values or {}).items()
    }
    try:
        reader = Reader(_tree(text), answers)
        candidates = reader.candidates()
        chosen = [one for one in candidates if choice is None or str(choice) in (one.name, str(one.line))]
        if len(chosen) != 1:
            raise SeveralPipelines(chosen or candidates)
        return reader.pipeline(chosen[0], dialect)
    except RecursionError as error:
        raise InvalidStep("The code is nested too deeply to be read. Give the transforms alone.") from error


def parse_value(text: str) -> Any:
    try:
        return Constants(Script(ast.Module([], [])), {}).value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError, NeedsValue) as error:
        raise InvalidStep(f"{text!r} is not a value. Write a number, or several with commas between them.") from error


def _tree(text: str) -> ast.Module:
    # A notebook's magics become blank, so that the lines keep their numbers.
    code = textwrap.dedent("\n".join("" if line.startswith(("%", "!")) else line for line in text.splitlines()))
    try:
        try:
            return ast.parse(code)
        except IndentationError:  # The steps may have been copied from the middle of a list.
            return ast.parse(f"[{code}\n]")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidStep(f"The transforms are not Python: {error}. Write them as Resize(224), ToTensor().") from error
