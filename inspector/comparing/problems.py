"""This module defines the problems that are reported on predictions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from inspector.basics.advice import joined
from inspector.basics.wording import counted, listed, listed_causes

DOUBTFUL_PAIRING = "doubtful-pairing"
_UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Problem:
    """A problem says which files were left out of a comparison, or may distort it."""

    code: str
    message: str
    files: tuple[str, ...] = field(default=(), repr=False)

    @property
    def summary(self) -> str:
        """Returns the message with the first few files."""
        if self.code == _UNREADABLE:  # It names them already, each with its cause.
            return self.message
        return joined(self.message, f" See {listed(self.files, 3, word=os.path.basename)}.")

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "files": list(self.files)}


def problem_with(files: Iterable[str], code: str, message: str) -> list[Problem]:
    """Returns one problem, or none if there are no such files."""
    paths = tuple(files)
    return [Problem(code, message, paths)] if paths else []


def unreadable_problem(causes: dict[str, str]) -> list[Problem]:
    message = f"Left out {counted(len(causes), 'file')} that cannot be read. {listed_causes(causes)}."
    return problem_with(causes, _UNREADABLE, message)
