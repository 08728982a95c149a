"""This package reads transforms from Python code, even from a whole script or notebook. The code is never run.

`source` makes a syntax tree, and `flow` follows it. `exploring` and `candidates` find the pipelines and rank them.
`surroundings`, `drafts`, `unknowns`, `stand_ins`, `old` and `building` turn one of them into steps. `datasets` reads
what happens around it. `reading` joins all of that, and `adopting` fits the result into a project.
"""

import os
import tokenize
from collections.abc import Mapping
from typing import Any

from inspector.basics.advice import joined
from inspector.basics.decisions import NONE
from inspector.basics.errors import reason
from inspector.batches.parsing.adopting import Pipelines, as_in_code, warning_of_unused
from inspector.batches.parsing.literals import parse_step, parse_value
from inspector.batches.parsing.reading import NeedsValue, Reading, read
from inspector.batches.parsing.source import shown_code
from inspector.batches.pipeline import InvalidStep, Pipeline

__all__ = [
    "NeedsValue",
    "Pipelines",
    "Reading",
    "code_in",
    "parse_pipeline",
    "parse_step",
    "parse_value",
    "pipeline_from",
    "pipelines_from",
    "read_pipeline",
    "shown_code",
]

Code = Pipeline | str | os.PathLike[str]

_LARGEST_FILE = 200 * 2**20
"""A notebook's outputs can be large. Its code has a limit of its own."""


def pipeline_from(
    option: Code,
    dialect: str | None = None,
    choice: str | int | None = None,
    values: Mapping[str, Any] | None = None,
    *,
    for_masks: bool = False,
) -> Pipeline:
    """Takes a pipeline, its code, or a file that holds its code."""
    return _reading_from(option, dialect, choice, values, for_masks).result()


def pipelines_from(
    transforms: Code | None,
    mask_transforms: Code | None,
    *,
    dialect: str | None,
    choice: str | int | None,
    mask_choice: str | int | None,
    values: Mapping[str, Any] | None,
) -> Pipelines:
    """Reads the image's code and the mask's. The `mask_choice` "none" says that the mask moves with the image."""
    is_together = mask_choice == NONE
    mask_code = transforms if mask_transforms is None and mask_choice else mask_transforms
    of_images = None if transforms is None else _reading_from(transforms, dialect, choice, values, False)
    of_masks = (
        None if mask_code is None or is_together else _reading_from(mask_code, dialect, mask_choice, values, True)
    )
    return Pipelines(
        of_images.result() if of_images else None,
        of_masks.result() if of_masks else None,
        of_images.mask_pipeline if of_images else None,
        is_together,
        warning_of_unused(list(values or {}), [reading for reading in (of_images, of_masks) if reading]),
    )


def _reading_from(
    option: Code, dialect: str | None, choice: str | int | None, values: Mapping[str, Any] | None, for_masks: bool
) -> Reading:
    if isinstance(option, Pipeline):
        return Reading(option.in_dialect(dialect) if dialect else option)
    text = os.fspath(option)
    is_path = os.path.isfile(text) or ("\n" not in text and text.endswith((".py", ".ipynb", ".txt")))
    if not is_path:
        return read_pipeline(text, dialect, choice, values, for_masks=for_masks)
    reading = read_pipeline(code_in(text), dialect, choice, values, for_masks=for_masks)
    if not reading.titles and not reading.problems:
        raise InvalidStep(f"{text} holds no code. Give a script or a notebook with your transforms.")
    if reading.problems:
        reading.problems[0] = joined(f"{text}:", "\n" if reading.problems[1:] else " ", reading.problems[0])
    return reading


def code_in(path: str) -> str:
    """Returns the text of a script or a notebook."""
    try:
        with tokenize.open(path) as file:
            text = file.read(_LARGEST_FILE + 1)
    except (UnicodeError, SyntaxError) as error:
        raise InvalidStep(f"{path} is not UTF-8 text. Save it as UTF-8, or give a script or a notebook.") from error
    except (OSError, ValueError, LookupError) as error:
        raise InvalidStep(f"{path}: {reason(error)}.") from error
    if len(text) > _LARGEST_FILE:
        raise InvalidStep(f"{path} is larger than {_LARGEST_FILE // 2**20} MB. Give the transforms alone.")
    return text


def parse_pipeline(
    text: str,
    dialect: str | None = None,
    choice: str | int | None = None,
    values: Mapping[str, Any] | None = None,
    *,
    for_masks: bool = False,
) -> Pipeline:
    """Parses code. `choice` is a pipeline's name or line, and `values` gives the names that the code leaves open.

    Without a choice the training pipeline is taken, or `for_masks` the one that is named for masks.
    """
    return read_pipeline(text, dialect, choice, values, for_masks=for_masks).result()


def read_pipeline(
    text: str,
    dialect: str | None = None,
    choice: str | int | None = None,
    values: Mapping[str, Any] | None = None,
    *,
    for_masks: bool = False,
) -> Reading:
    """Parses code as `parse_pipeline` does, but returns the problems and the open values instead of raising."""
    answers, problems = {}, []
    for name, value in (values or {}).items():
        try:
            answers[as_in_code(name)] = _answer(value)
        except InvalidStep as error:
            problems.append(f"{name}: {error}")
    reading = read(text, dialect, choice, answers, for_masks)
    if problems:
        reading.pipeline, reading.problems = None, problems + reading.problems
    return reading


def _answer(value: Any) -> Any:
    """Reads a value as a shell passes it, where a word has lost its quotes."""
    text = value.strip() if isinstance(value, str) else repr(value)
    if text.lower() in ("true", "false", "none"):
        return parse_value(text.capitalize())
    return text if text.replace("-", "_").isidentifier() and text[0] != "-" else parse_value(text)
