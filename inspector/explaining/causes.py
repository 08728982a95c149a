"""This module loads the known causes from `causes.toml`. Conditions on shapes tell those with one wording apart."""

import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from inspector.explaining.wordings import Clues

_MOST_COLUMNS = 7
"""A last axis up to this length is taken for the columns of a table. With a dataset, the files decide."""


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    wordings: Sequence[str]
    meaning: str
    fix: str
    details: Sequence[str] = ()
    """These sentences quote the message's shapes and numbers. The first whose fields are all known is used."""
    when: str = "always"
    """This is a key of `CONDITIONS`. Of the causes that share a wording, the first whose condition holds wins."""
    search: str | None = None
    """This is a key of `SEARCHES`, if files of the dataset can be the cause."""
    decodes: bool = False
    """The search needs the images' pixels."""
    findings: Sequence[str] = ()
    """The remedies of these findings of `check` and `simulate` apply."""
    in_frames_of: str | None = None
    """This names an exception with an uninformative message. The wordings are then the lines of code that raise it."""
    symptom: bool = False
    """A symptom follows from another error, so any other cause in the text is preferred."""

    def describe(self, clues: Clues) -> str:
        for sentence in self.details:
            with suppress(KeyError):
                return f"{sentence.format_map(clues.spelled)} {self.meaning}"
        return self.meaning


_TABLE = tomllib.loads(files("inspector.explaining").joinpath("causes.toml").read_text("utf-8"))
CAUSES = {name: Cause(name, **row) for name, row in _TABLE.items()}


def _tables(clues: Clues) -> bool:
    first, second = clues.pair or ((), ())
    is_table = len(first) == 1 or (len(first) == 2 and first[1] <= _MOST_COLUMNS)
    return not clues.pair or (is_table and len(first) == len(second) and first[1:] == second[1:])


def _logits_end_in_classes(clues: Clues) -> bool:
    target = clues.shapes.get("target", ())
    if wanted := clues.shapes.get("wanted"):  # This is the logits' shape without its second axis.
        return len(wanted) == len(target) == 3 and wanted[1] == target[2] != wanted[2]
    logits = clues.shapes.get("input", ())
    if len(logits) != 4 or logits[2:] == target[1:]:
        return False
    return logits[:3] == target or logits[1] == logits[2] > logits[3]


def _input_ends_in_channels(clues: Clues) -> bool:
    return clues.shapes["input"][-1:] == (clues.numbers["wanted"],) and clues.numbers["channels"] > 4


def _only_axes_of_one(clues: Clues) -> bool:
    target, output = clues.shapes["target"], clues.shapes.get("input")
    if output is None:
        return len(target) == 4 and 1 in (target[1], target[3])
    return len(target) != len(output) and [n for n in target if n != 1] == [n for n in output if n != 1]


def _other_batch_size(clues: Clues) -> bool:
    target, output = clues.shapes.get("target"), clues.shapes.get("input")
    return not (target and output) or (target[0] != output[0] and target[1:] in (output[1:], output[2:]))


def _other_height_or_width(clues: Clues) -> bool:
    target, output = clues.shapes.get("target"), clues.shapes.get("input") or clues.shapes.get("wanted")
    if not (target and output):
        return True
    has_channels_last = len(target) == 4 and target[1:3] == output[-2:]
    return min(len(target), len(output)) >= 3 and target[-2:] != output[-2:] and not has_channels_last


def _along_channels(clues: Clues) -> bool:
    dimension = clues.numbers.get("dimension")
    return dimension is None or (dimension == 0 and clues.numbers["wanted"] in (1, 3, 4))


CONDITIONS: dict[str, Callable[[Clues], bool]] = {
    "always": lambda clues: True,
    "tables": _tables,
    "logits end in classes": _logits_end_in_classes,
    "input ends in channels": _input_ends_in_channels,
    "only axes of one": _only_axes_of_one,
    "other batch size": _other_batch_size,
    "other height or width": _other_height_or_width,
    "along channels": _along_channels,
}
