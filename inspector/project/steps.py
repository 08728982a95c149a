"""Holds the steps of Undo or Redo. Each is a project's text, kept as its difference from the step above it."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

import numpy as np

from inspector.basics.errors import InspectorError
from inspector.palette import Palette
from inspector.palette.formats import native
from inspector.project.file import project_from
from inspector.project.model import Project

MOST_STEPS = 500
_PALETTE_KEY = b' "palette": '

Lines = list[bytes]
"""A project's text has one line for each top-level key."""
Difference = list[tuple[int, int, bytes] | None]
"""For each line that changes, this says how much of its start and its end stays, and has the rest compressed."""


@dataclass
class Step:
    label: str
    place: str
    """The paths in the step's text are relative to this project file."""
    patch: Difference = field(default_factory=list)
    project: Project | None = None
    """Taking the step leads to this project. After a restart it is None, and the text is parsed when it is needed."""


class Stack:
    """The last step is the next to be taken, and the only one whose text is held whole."""

    def __init__(self, steps: list[Step] | None = None, above: Lines | None = None) -> None:
        """The last step's patch starts from the text `above`."""
        self.steps = steps or []
        self._top = _patched(above or [], self.steps[-1].patch) if self.steps else []

    def push(self, step: Step, text: Lines) -> None:
        self.steps = [*self.below(text)[1 - MOST_STEPS :], step]
        self._top = text

    def pop(self) -> tuple[str, Project]:
        """Removes the last step, and returns its label and its project."""
        step, text = self.steps.pop(), self._top
        self._top = _patched(text, self.steps[-1].patch) if self.steps else []
        try:
            return step.label, step.project or project_from(b"\n".join(text), step.place)
        except InspectorError as error:
            raise InspectorError(
                f"The step “{step.label}” was skipped, since this version cannot read it. Your work is unchanged."
            ) from error

    def below(self, text: Lines) -> list[Step]:
        """Returns the steps, with patches that lead from this text through all of them."""
        if self.steps:
            self.steps[-1].patch = _patch_between(text, self._top)
        return self.steps

    def palettes(self) -> list[Palette]:
        """Returns the steps' palettes, the last step's last. The rest of their projects is never unpacked."""
        row = next((row for row, line in enumerate(self._top) if line.startswith(_PALETTE_KEY)), 0)
        line, found = self._top[row : row + 1], []
        for step in reversed(self.steps):
            if step is not self.steps[-1]:
                line = _patched(line, step.patch[row : row + 1])
            found.append(step.project.palette if step.project else _palette_in(line[0]))
        return [palette for palette in reversed(found) if palette]


@lru_cache(maxsize=MOST_STEPS)
def _palette_in(line: bytes) -> Palette | None:
    with suppress(InspectorError, ValueError):
        document = json.loads(line.removeprefix(_PALETTE_KEY).removesuffix(b","))
        return native.from_document(document) if document else None
    return None


def _patch_between(old: Lines, new: Lines) -> Difference:
    pairs = zip_longest(old[: len(new)], new, fillvalue=b"")
    return [None if before == after else _line_patch(before, after) for before, after in pairs]


def _line_patch(before: bytes, after: bytes) -> tuple[int, int, bytes]:
    old, new = np.frombuffer(before, np.uint8), np.frombuffer(after, np.uint8)
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return start, end, zlib.compress(after[start : len(after) - end], 1)


def _shared_start(first: np.ndarray, second: np.ndarray) -> int:
    length = min(len(first), len(second))
    differs = first[:length] != second[:length]
    return int(differs.argmax()) if differs.any() else length


def _patched(old: Lines, patch: Difference) -> Lines:
    lines = [*old, *[b""] * (len(patch) - len(old))][: len(patch)]
    for row, change in enumerate(patch):
        if change:
            (start, end, middle), line = change, lines[row]
            lines[row] = line[:start] + zlib.decompress(middle) + line[len(line) - end :]
    return lines
